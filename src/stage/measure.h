/* Error counting, and the rules that it decides. */
#ifndef BAMSIFT_STAGE_MEASURE_H
#define BAMSIFT_STAGE_MEASURE_H

#include "record/window.h"
#include "stage/work.h"

SHARED void judge_alignment(const struct work *work, uint32_t index, const struct record *r,
                            const struct cigar_totals *t, const struct error_counts *errors)
{
    const struct rules *rules = &work->recipe.rules;
    rule_set failures = 0;
    if (active_rules(rules, ON_SHAPE))
        failures = rules->active &
                   judge_shape(rules, t, count_clips(r, t, &work->genome, work->recipe.counting));
    if (active_rules(rules, ON_MISMATCHES)) {
        bool contig_ignored = work->genome.bases && !record_meets_reference(r, &work->genome);
        if (errors->source != FROM_NOWHERE)
            failures |= rules->active & judge_errors(rules, errors);
        else if (r->length == 0 || contig_ignored)
            failures |= UNCHECKED;
        else if (!failures && work->verdicts[index] == KEPT)
            raise_fault(work, index, FAULT_ERRORS_UNKNOWN);
    }
    add_failures(work, index, failures);
}

/* A record with no alignment fails every rule about one. */
SHARED void count_record_errors(const struct work *work, uint32_t index)
{
    const struct recipe *recipe = &work->recipe;
    struct measure measure;
    memset(&measure, 0, sizeof measure);
    struct record r = batch_record(&work->batch, index);
    if (!record_is_aligned(&r)) {
        add_failures(work, index, active_rules(&recipe->rules, ON_ALIGNMENT));
    } else if (is_measured(work, index)) {
        struct cigar_totals totals = cigar_totals(&r);
        measure.errors = count_errors(&r, &totals, &work->genome, recipe->counting);
        measure.counted = true;
        judge_alignment(work, index, &r, &totals, &measure.errors);
    }
    work->measures[index] = measure;
}

/* The kernels take one kind of conversion at a time, so pairs are proposed in rounds. The first is
 * of ordinary reads, and finds out whether more are needed. */
SHARED bool in_this_round(const struct work *work, const struct record *r)
{
    enum conversion conversion = forgiven_conversion(r, work->recipe.counting);
    if (conversion)
        keep_largest(&work->status->any_converted, 1);
    return conversion == work->pairs.conversion;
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

/* Returns its number. */
SHARED uint64_t add_pair(const struct work *work, struct pair pair, uint64_t size)
{
    uint64_t number = claim(&work->status->n_pairs, 1);
    pair.offset = claim(&work->status->arena_size, size);
    work->pairs.pairs[number] = pair;
    return number;
}

SHARED void fill_pair(const struct work *work, const struct pair *pair, const struct record *r,
                      const struct window *window, uint32_t lane, uint32_t lanes)
{
    window_read(r, &work->genome, window, pair_query(&work->pairs, pair), LETTER_UNKNOWN, lane,
                lanes);
    window_bases(r, &work->genome, window, pair_target(&work->pairs, pair), lane, lanes);
}

#endif
