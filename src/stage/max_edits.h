/* The --max-edits rule. A record's own alignment can prove that it passes; the others become pairs
 * for the snake filter and the exact distance. */
#ifndef BAMSIFT_STAGE_MAX_EDITS_H
#define BAMSIFT_STAGE_MAX_EDITS_H

#include "align/planes.h"
#include "stage/measure.h"

SHARED struct window edit_window(const struct work *work, const struct record *r, uint32_t *limit)
{
    const struct rules *rules = &work->recipe.rules;
    const struct contig *contig = &work->genome.contigs[r->contig];
    struct cigar_totals t = cigar_totals(r);
    uint64_t before = rules->count_clips ? clipped_before(r, t.soft_before) : 0;
    uint64_t after = rules->count_clips ? clipped_after(&t, contig, t.soft_after) : 0;
    uint64_t judged = r->length - (t.soft_before - before) - (t.soft_after - after);
    *limit = (uint32_t)MIN_OF(amount_of(rules->max_edits, judged), judged);
    return window_around(r, &t, before, after, *limit);
}

SHARED void propose_edit_pair(const struct work *work, uint32_t index)
{
    const struct measure *measure = &work->measures[index];
    if (!measure->counted || (work->verdicts[index] != KEPT && !work->recipe.edits.gives_reasons))
        return;
    struct record r = batch_record(&work->batch, index);
    if (!record_meets_reference(&r, &work->genome)) {
        add_failures(work, index, UNCHECKED);
        return;
    }
    uint64_t matches = measure->errors.matches;
    if (measure->errors.source != FROM_REFERENCE) {
        uint64_t mismatches = mismatches_from_reference(&r, &work->genome, &matches);
        matches -= mismatches;
    }
    uint32_t limit;
    struct window window = edit_window(work, &r, &limit);
    if (window.n_bases <= limit || window.n_bases - matches + measure->errors.deleted <= limit ||
        !in_this_round(work, &r))
        return;
    struct pair pair = pair_for(work, index, &r, &window);
    pair.limit = limit;
    /* Its letters are written after its planes, where the work area will be. */
    add_pair(work, pair, pair_planes_size(&pair) + pair_letters_size(&pair));
}

SHARED struct pair letters_of_edit_pair(const struct work *work, uint32_t index)
{
    struct pair pair = work->pairs.pairs[index];
    pair.offset += pair_planes_size(&pair);
    return pair;
}

SHARED void fill_edit_pair(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    struct pair letters = letters_of_edit_pair(work, index);
    struct record r = batch_record(&work->batch, letters.owner);
    uint32_t limit;
    struct window window = edit_window(work, &r, &limit);
    fill_pair(work, &letters, &r, &window, lane, lanes);
}

SHARED void pack_edit_pair(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    const struct pair_set *set = &work->pairs;
    struct pair letters = letters_of_edit_pair(work, index);
    struct packed query = packed_query(set, &set->pairs[index]);
    struct packed target = packed_target(set, &set->pairs[index]);
    pack_letters(&query, pair_query(set, &letters), letters.query_length, lane, lanes);
    pack_letters(&target, pair_target(set, &letters), letters.target_length, lane, lanes);
}

SHARED void collect_edit_verdict(const struct work *work, uint32_t index)
{
    const struct pair *pair = &work->pairs.pairs[index];
    if (pair->result == PAIR_TOO_FAR)
        add_failures(work, pair->owner, RULE_BIT(RULE_EDITS));
}

#endif
