/* Copying the kept records to an output batch, with their new tags. One pass sizes them, a prefix
 * sum places them, and another writes them. */
#ifndef BAMSIFT_STAGE_EMIT_H
#define BAMSIFT_STAGE_EMIT_H

#include "stage/best_path.h"
#include "stage/calmd.h"

/* Each option first removes its own group of tags. */
SHARED bool tag_is_replaced(const struct recipe *recipe, uint32_t name)
{
    switch (name) {
    case TAG_NAME('y', 'm'):
    case TAG_NAME('y', 'i'):
    case TAG_NAME('y', 'd'):
    case TAG_NAME('y', 'c'):
    case TAG_NAME('y', 'p'):
        return recipe->tag_errors;
    case TAG_NAME('y', 's'):
    case TAG_NAME('y', 'g'):
        return recipe->rescore;
    case TAG_NAME('y', 'o'):
    case TAG_NAME('y', 'a'):
        return recipe->traceback;
    case TAG_NAME('y', 'r'):
        return recipe->edits.gives_reasons;
    default:
        return false;
    }
}

SHARED void write_new_tags(struct writer *out, const struct recipe *recipe,
                           const struct measure *measure)
{
    const struct error_counts *errors = &measure->errors;
    if (recipe->tag_errors && measure->counted) {
        if (errors->source != FROM_NOWHERE)
            write_count_tag(out, TAG_NAME('y', 'm'), errors->mismatches);
        write_count_tag(out, TAG_NAME('y', 'i'), errors->inserted);
        write_count_tag(out, TAG_NAME('y', 'd'), errors->deleted);
        write_count_tag(out, TAG_NAME('y', 'c'), errors->clipped);
        if (alignment_columns(errors))
            write_float_tag(out, TAG_NAME('y', 'p'), (float)identity(errors));
    }
    if (measure->scored) {
        write_count_tag(out, TAG_NAME('y', 's'), (uint32_t)measure->score);
        if (!recipe->screen.wanted)
            write_count_tag(out, TAG_NAME('y', 'g'),
                            (uint32_t)(measure->score - measure->own_score));
    }
}

SHARED void write_span(struct writer *out, const uint8_t *from, const uint8_t *until, uint32_t lane,
                       uint32_t lanes)
{
    if (out->bytes)
        copy_bytes(out->bytes + out->size, from, (uint32_t)(until - from), lane, lanes);
    out->size += (uint64_t)(until - from);
}

SHARED void write_rule_names(struct writer *out, rule_set failures)
{
#define SPELT_OUT(constant, name, traits) name ","
    const char *letter = FOR_EACH_VERDICT(SPELT_OUT);
#undef SPELT_OUT
    for (; failures; letter++) {
        if ((failures & 1) && (*letter != ',' || failures > 1))
            write_byte(out, (uint32_t)*letter);
        failures >>= *letter == ',';
    }
}

SHARED void write_reasons(struct writer *out, rule_set failures)
{
    write_tag(out, TAG_NAME('y', 'r'), 'Z', 0);
    write_rule_names(out, failures);
    write_byte(out, '\0');
}

/* What is done to one record on its way out. */
struct treatment {
    uint32_t flag;
    rule_set reasons; /* the rules to be named in a tag */
    bool edited;      /* a record that is set aside or unmapped keeps its tags */
    bool unmapped;
};

SHARED bool is_emitted(const struct work *work, uint32_t index)
{
    enum fate fate = work->recipe.edits.fate;
    return fate == FATE_MARK || fate == FATE_UNMAP ||
           (work->verdicts[index] != KEPT) == work->emits_rejects;
}

SHARED struct treatment choose_treatment(const struct work *work, uint32_t index, uint32_t flag)
{
    const struct edits *edits = &work->recipe.edits;
    struct treatment how = {(flag | edits->added_flags) & ~edits->removed_flags, 0, true, false};
    uint32_t verdict = work->verdicts[index];
    if (verdict == KEPT)
        return how;
    how.edited = edits->fate == FATE_MARK;
    how.unmapped = edits->fate == FATE_UNMAP;
    how.flag = how.edited ? how.flag | BAM_FQCFAIL : how.unmapped ? flag | BAM_FUNMAP : flag;
    if (edits->gives_reasons)
        how.reasons = (work->failures[index] | RULE_BIT(verdict)) & ~UNCHECKED;
    return how;
}

SHARED bool tag_is_dropped(const struct recipe *recipe, const struct record *r,
                           const struct tag_walk *walk, struct treatment how,
                           const struct md_repair *repair)
{
    uint32_t offset = (uint32_t)(walk->tag - r->start);
    if (walk->tag == r->cigar_tag)
        return how.unmapped;
    if (!how.edited)
        return how.reasons && walk->name == TAG_NAME('y', 'r');
    return offset == repair->wrong_nm || offset == repair->wrong_md ||
           tag_is_replaced(recipe, walk->name) || tag_is_removed(recipe, walk->tag);
}

SHARED void write_fixed_fields(uint8_t *to, uint64_t size, struct record r, struct treatment how)
{
    r.flag = how.flag;
    copy_bytes(to, r.start, AT_NAME, 0, 1);
    store_u32(to, (uint32_t)size - 4);
    to[AT_NAME_SIZE] = (uint8_t)(record_name_length(&r) + 1);
    store_u16(to + AT_FLAG, r.flag);
    if (r.n_cigar)
        store_u16(to + AT_BIN, record_bin(&r));
    if (how.unmapped) {
        to[AT_MAPQ] = 0;
        store_u16(to + AT_N_CIGAR, 0);
        store_u32(to + AT_INSERT_SIZE, 0);
    }
}

/* Returns the record's new size, and writes it unless `to` is NULL. Lanes share the copying, and
 * the first writes whatever is new. */
SHARED uint64_t rewrite_record(const struct work *work, uint32_t index, uint8_t *to, uint32_t lane,
                               uint32_t lanes)
{
    const struct recipe *recipe = &work->recipe;
    struct record r = batch_record(&work->batch, index);
    struct treatment how = choose_treatment(work, index, r.flag);
    struct md_repair repair = {0, 0, 0, 0, false};
    if (recipe->edits.calmd && how.edited)
        repair = work->md_repairs[index];
    struct writer out = {to, AT_NAME};
    const uint8_t *unwritten = r.name;
    if (!record_name_terminated(&r) || how.unmapped) {
        write_span(&out, r.name, r.name + record_name_length(&r), lane, lanes);
        write_byte(&out, '\0');
        unwritten = how.unmapped ? r.bases : r.name + r.name_size;
    }
    bool adds_measures = recipe->tag_errors || recipe->rescore;
    bool drops_tags = adds_measures || recipe->edits.removes_tags || recipe->edits.gives_reasons ||
                      repair.wrong_nm || repair.wrong_md || how.unmapped;
    for (struct tag_walk walk = tags_begin(r.tags, r.end); drops_tags && tags_next(&walk);) {
        if (tag_is_dropped(recipe, &r, &walk, how, &repair)) {
            write_span(&out, unwritten, walk.tag, lane, lanes);
            unwritten = walk.tag + walk.size;
        }
    }
    write_span(&out, unwritten, r.end, lane, lanes);
    if (lane > 0)
        return 0;
    write_md_repair(&out, &repair, &r, &work->genome);
    if (adds_measures && how.edited) {
        write_new_tags(&out, recipe, &work->measures[index]);
        write_best_path(&out, work, index, &r);
    }
    if (how.reasons)
        write_reasons(&out, how.reasons);
    if (to)
        write_fixed_fields(to, out.size, r, how);
    return out.size;
}

SHARED void size_record(const struct work *work, uint32_t index)
{
    uint32_t verdict = work->verdicts[index];
    uint64_t size = is_emitted(work, index) ? rewrite_record(work, index, NULL, 0, 1) : 0;
    if (size > RECORD_MAX_SIZE)
        raise_fault(work, index, FAULT_TOO_LARGE);
    work->places[index] = size ? (uint64_t)1 << PLACE_SHIFT | size : 0;
    count_one(&work->status->verdicts[verdict]);
    if (verdict == KEPT && (work->failures[index] & UNCHECKED))
        count_one(&work->status->n_unchecked);
}

SHARED uint64_t place_number(uint64_t place)
{
    return place >> PLACE_SHIFT;
}

SHARED uint64_t place_offset(uint64_t place)
{
    return place & (((uint64_t)1 << PLACE_SHIFT) - 1);
}

SHARED uint8_t *take_place(const struct work *work, uint64_t place, uint32_t lane)
{
    uint32_t offset = work->output_lead + (uint32_t)place_offset(place);
    if (lane == 0)
        work->output.offsets[place_number(place)] = offset;
    return work->output.bytes + offset;
}

SHARED void emit_record(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    if (is_emitted(work, index))
        rewrite_record(work, index, take_place(work, work->places[index], lane), lane, lanes);
}

SHARED void describe_for_index(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    uint32_t span = saturate_u32((uint64_t)(record_end_position(&r) - r.position));
    struct index_entry entry = {r.contig, r.position, r.flag & BAM_FUNMAP ? 0 : span};
    work->entries[index] = entry;
}

#endif
