/* The first pass over a batch: is each record sound, and what will it need? Later passes rely on
 * what is checked here. */
#ifndef BAMSIFT_STAGE_CHECK_H
#define BAMSIFT_STAGE_CHECK_H

#include "stage/calmd.h"

/* As it was read, or as --remove-flags will leave it for the output's reports. */
SHARED bool may_be_mapped(const struct work *work, const struct record *r)
{
    return !(r->flag & ~work->recipe.edits.removed_flags & BAM_FUNMAP);
}

/* htslib's own checks, for a record whose fields fit. */
SHARED enum record_fault find_fault(const struct work *work, const struct record *r)
{
    if (!contig_id_valid(r->contig, work->genome.n_contigs) ||
        !contig_id_valid(r->mate_contig, work->genome.n_contigs))
        return FAULT_CONTIG_ID;
    if (record_name_length(r) >= UINT8_MAX)
        return FAULT_NAME;
    if ((work->recipe.reads_tags || (record_may_have_cigar_tag(r) && !r->cigar_tag)) &&
        !tags_valid(r->tags, r->end))
        return FAULT_TAGS;
    if (may_be_mapped(work, r) && r->length && r->n_cigar && cigar_end(r).base != r->length)
        return FAULT_CIGAR_LENGTH;
    return FAULT_NONE;
}

/* Asks for the pieces of the genome that any window of this record could touch. */
SHARED void want_bases(const struct work *work, uint32_t index, const struct record *r)
{
    const struct contig *contig = &work->genome.contigs[r->contig];
    if (contig->known == 0) {
        if (!work->recipe.ignore_missing_contigs)
            raise_fault(work, index, FAULT_CONTIG_MISSING);
        return;
    }
    int64_t margin = 2 * (int64_t)r->length + work->recipe.flank;
    uint64_t first = contig->start + (uint64_t)clamp_i64(r->position - margin, 0, contig->known);
    uint64_t end =
        contig->start + (uint64_t)clamp_i64(cigar_end(r).position + margin, 0, contig->known);
    /* Unsorted reads would each wait for memory in the next pass. */
    uint64_t own = contig->start + (uint64_t)clamp_i64(r->position, 0, contig->known);
    for (uint64_t at = own; at < MIN_OF(own + 384, end); at += 128)
        prefetch(work->genome.bases + at / 2);
    for (uint64_t piece = first / GENOME_PIECE; piece <= (end + BUFFER_PADDING) / GENOME_PIECE;
         piece++) {
        if (work->pieces_asked[piece] || !first_to_flag(&work->pieces_asked[piece]))
            continue;
        work->wanted[claim(&work->status->n_wanted, 1)] = (uint32_t)piece;
    }
}

/* Returns the rules that it fails: at least the first, or `all` of them. */
SHARED rule_set judge_fields(const struct rules *rules, const struct lists *lists,
                             const struct record *r, bool all)
{
    rule_set failures = failing(!flags_pass(rules, r->flag), RULE_FLAGS) |
                        failing(!in_bounds(rules->mapq, r->mapq), RULE_MAPQ);
    rule_set left = active_rules(rules, ON_FIELDS);
    if (!left)
        return failures;
    bool has_bases = r->length || rules->knows_empty_reads;
    rule_set unknown = (has_bases || r->n_cigar ? 0 : left & RULE_BIT(RULE_LENGTH)) |
                       (has_bases ? 0 : active_rules(rules, READS_BASES)) |
                       (record_has_qualities(r) ? 0 : active_rules(rules, READS_QUALITIES));
    for (left &= ~unknown; left && (all || !failures); left &= left - 1) {
        enum verdict rule = (enum verdict)trailing_zeros(left);
        failures |= failing(!passes_field_rule(rule, rules, lists, r), rule);
    }
    return failures | (unknown ? UNCHECKED : 0);
}

SHARED void check_record(const struct work *work, uint32_t index)
{
    const struct recipe *recipe = &work->recipe;
    if (!record_fields_fit(work->batch.bytes + work->batch.offsets[index])) {
        raise_fault(work, index, FAULT_FIELDS);
        return;
    }
    struct record r = batch_record(&work->batch, index);
    enum record_fault fault = find_fault(work, &r);
    if (fault) {
        raise_fault(work, index, fault);
        return;
    }
    set_failures(work, index,
                 judge_fields(&recipe->rules, &recipe->lists, &r, recipe->measure_all));
    if (!recipe->needs_all_bases && !(recipe->needs_bases && is_measured(work, index)))
        return;
    r.flag &= may_be_mapped(work, &r) ? ~(uint32_t)BAM_FUNMAP : UINT32_MAX;
    if (recipe->edits.use_equals ? calmd_compares(&r) : r.length && record_is_aligned(&r))
        want_bases(work, index, &r);
}

/* The host has evaluated the expression. */
SHARED void collect_expression_verdict(const struct work *work, uint32_t index)
{
    if (!work->expression_holds[index])
        add_failures(work, index, RULE_BIT(RULE_EXPRESSION));
}

#endif
