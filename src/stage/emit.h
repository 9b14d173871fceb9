/* Copying the kept records to an output batch, with their new tags. One pass sizes them, a prefix
 * sum places them, and another writes them. */
#ifndef BAMSIFT_STAGE_EMIT_H
#define BAMSIFT_STAGE_EMIT_H

#include "stage/work.h"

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
        write_count_tag(out, TAG_NAME('y', 'g'), (uint32_t)(measure->score - measure->own_score));
    }
}

SHARED void write_span(struct writer *out, const uint8_t *from, const uint8_t *until, uint32_t lane,
                       uint32_t lanes)
{
    if (out->bytes)
        copy_bytes(out->bytes + out->size, from, (uint32_t)(until - from), lane, lanes);
    out->size += (uint64_t)(until - from);
}

/* Returns the record's new size, and writes it unless `to` is NULL. Lanes share the copying, and
 * the first writes whatever is new. */
SHARED uint64_t rewrite_record(const struct work *work, uint32_t index, uint8_t *to, uint32_t lane,
                               uint32_t lanes)
{
    const struct recipe *recipe = &work->recipe;
    struct record r = batch_record(&work->batch, index);
    struct writer out = {to, AT_NAME};
    const uint8_t *unwritten = r.name;
    if (!record_name_terminated(&r)) {
        unwritten += r.name_size;
        write_span(&out, r.name, unwritten, lane, lanes);
        write_byte(&out, '\0');
    }
    bool edits_tags = recipe->tag_errors || recipe->rescore;
    for (struct tag_walk walk = tags_begin(r.tags, r.end); edits_tags && tags_next(&walk);) {
        if (tag_is_replaced(recipe, walk.name)) {
            write_span(&out, unwritten, walk.tag, lane, lanes);
            unwritten = walk.tag + walk.size;
        }
    }
    write_span(&out, unwritten, r.end, lane, lanes);
    if (lane > 0)
        return 0;
    if (edits_tags)
        write_new_tags(&out, recipe, &work->measures[index]);
    if (to) {
        copy_bytes(to, r.start, AT_NAME, 0, 1);
        store_u32(to, (uint32_t)out.size - 4);
        to[AT_NAME_SIZE] = (uint8_t)(record_name_length(&r) + 1);
        if (r.n_cigar)
            store_u16(to + AT_BIN, record_bin(&r));
    }
    return out.size;
}

SHARED void size_record(const struct work *work, uint32_t index)
{
    uint32_t verdict = work->verdicts[index];
    uint64_t size = verdict == KEPT ? rewrite_record(work, index, NULL, 0, 1) : 0;
    if (size > RECORD_MAX_SIZE)
        raise_fault(work, index, FAULT_TOO_LARGE);
    work->places[index] = verdict == KEPT ? (uint64_t)1 << PLACE_SHIFT | size : 0;
    count_one(&work->status->verdicts[verdict]);
    if (verdict == KEPT && work->measures && work->measures[index].unchecked)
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
    if (work->verdicts[index] != KEPT)
        return;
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
