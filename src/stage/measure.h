/* Error counting, and the rules that it decides. */
#ifndef BAMSIFT_STAGE_MEASURE_H
#define BAMSIFT_STAGE_MEASURE_H

#include "record/window.h"
#include "stage/work.h"

SHARED void count_record_errors(const struct work *work, uint32_t index)
{
    const struct recipe *recipe = &work->recipe;
    struct measure measure;
    memset(&measure, 0, sizeof measure);
    struct record r = batch_record(&work->batch, index);
    if (is_measured(work, index) && record_is_aligned(&r)) {
        struct cigar_totals totals = cigar_totals(&r);
        measure.errors = count_errors(&r, &totals, &work->genome, recipe->counting);
        measure.counted = true;
    }
    if (work->verdicts[index] == KEPT && rules_need_errors(&recipe->rules)) {
        bool contig_ignored = work->genome.bases && !record_meets_reference(&r, &work->genome);
        if (measure.errors.source != FROM_NOWHERE)
            work->verdicts[index] = (uint8_t)judge_errors(&recipe->rules, &measure.errors);
        else if (r.length == 0 || contig_ignored)
            measure.unchecked = true;
        else
            raise_fault(work, index, FAULT_ERRORS_UNKNOWN);
    }
    work->measures[index] = measure;
}

/* For the stages that align: the pair of a record and its window, not yet given any space. */
SHARED struct pair pair_for(const struct work *work, uint32_t index, const struct record *r,
                            const struct window *window)
{
    struct pair pair;
    memset(&pair, 0, sizeof pair);
    pair.query_length = window->n_bases;
    pair.target_length = window_bases(r, &work->genome, window, NULL, 0, 1);
    pair.owner = index;
    return pair;
}

SHARED void add_pair(const struct work *work, struct pair pair, uint64_t size)
{
    pair.offset = claim(&work->status->arena_size, size);
    work->pairs.pairs[claim(&work->status->n_pairs, 1)] = pair;
}

SHARED void fill_pair(const struct work *work, const struct pair *pair, const struct record *r,
                      const struct window *window, uint32_t lane, uint32_t lanes)
{
    window_read(r, &work->genome, window, pair_query(&work->pairs, pair), LETTER_UNKNOWN, lane,
                lanes);
    window_bases(r, &work->genome, window, pair_target(&work->pairs, pair), lane, lanes);
}

#endif
