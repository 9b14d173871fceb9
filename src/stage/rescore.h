/* Rescoring: the best local alignment of all SEQ near where it was placed, against the best stretch
 * of the record's own path. */
#ifndef BAMSIFT_STAGE_RESCORE_H
#define BAMSIFT_STAGE_RESCORE_H

#include "align/traceback.h"
#include "stage/measure.h"

struct stretch {
    int64_t score, best;
};

SHARED void extend_stretch(struct stretch *stretch, int64_t score)
{
    stretch->score = MAX_OF(stretch->score + score, 0);
    stretch->best = MAX_OF(stretch->best, stretch->score);
}

/* The bases that are not plainly one of A, C, G and T in both words. */
SHARED uint64_t bases_irregular(uint64_t read, uint64_t reference)
{
    const uint64_t lowest = LOWEST_BIT_OF_BASES;
    uint64_t bits =
        (read & lowest) + (read >> 1 & lowest) + (read >> 2 & lowest) + (read >> 3 & lowest);
    return bases_not_zero((read ^ reference) | (bits ^ lowest));
}

SHARED void score_aligned_op(const struct work *work, const struct record *r,
                             const struct cigar_walk *op, struct stretch *stretch)
{
    const struct genome *genome = &work->genome;
    const struct scoring *scoring = &work->recipe.scoring;
    const struct contig *contig = &genome->contigs[r->contig];
    uint32_t length = (uint32_t)clamp_i64(contig->known - op->position, 0, op->length), done = 0;
    uint64_t start = contig->start + (uint64_t)op->position;
    for (uint32_t at = 0; at < length; at += 16) {
        uint64_t irregular = bases_irregular(sixteen_bases(r->bases, (uint64_t)op->base + at),
                                             sixteen_bases(genome->bases, start + at)) &
                             first_bases(length - at);
        while (irregular) {
            uint32_t offset = at + take_first_base(&irregular);
            extend_stretch(stretch, (int64_t)(offset - done) * scoring->match);
            extend_stretch(stretch,
                           substitution_score(scoring, resolved_base(r, genome, op, offset),
                                              base_at(genome->bases, start + offset)));
            done = offset + 1;
        }
    }
    extend_stretch(stretch, (int64_t)(length - done) * scoring->match);
}

SHARED int32_t own_path_score(const struct work *work, const struct record *r)
{
    const struct scoring *scoring = &work->recipe.scoring;
    struct stretch stretch = {0, 0};
    uint32_t previous = BAM_CMATCH;
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);) {
        if (walk.length == 0 || walk.op == BAM_CREF_SKIP || !bam_cigar_type(walk.op))
            continue;
        uint32_t op = walk.op == BAM_CSOFT_CLIP ? BAM_CINS : walk.op;
        if (op_aligns(op))
            score_aligned_op(work, r, &walk, &stretch);
        else
            extend_stretch(&stretch, -(int64_t)walk.length * scoring->extend -
                                         (op == previous ? 0 : scoring->open));
        previous = op;
    }
    return (int32_t)stretch.best;
}

SHARED struct window score_window(const struct work *work, const struct record *r,
                                  const struct cigar_totals *t)
{
    return window_around(r, t, t->soft_before, t->soft_after, work->recipe.flank);
}

SHARED void judge_score(const struct work *work, uint32_t index, int32_t score)
{
    const struct rules *rules = &work->recipe.rules;
    struct measure *measure = &work->measures[index];
    measure->score = score;
    add_failures(work, index,
                 rules->active &
                     judge_scores(rules, (uint32_t)score, (uint32_t)(score - measure->own_score)));
}

SHARED void propose_score_pair(const struct work *work, uint32_t index)
{
    const struct recipe *recipe = &work->recipe;
    struct measure *measure = &work->measures[index];
    if (!measure->counted || !is_measured(work, index))
        return;
    struct record r = batch_record(&work->batch, index);
    if (!record_meets_reference(&r, &work->genome)) {
        if (active_rules(&recipe->rules, ON_SCORE))
            add_failures(work, index, UNCHECKED);
        return;
    }
    int64_t perfect = (int64_t)r.length * recipe->scoring.match;
    if (perfect > LARGEST_SCORE) {
        raise_fault(work, index, FAULT_TOO_LARGE);
        return;
    }
    if (work->pairs.conversion && !in_this_round(work, &r))
        return;
    measure->scored = true;
    measure->own_score = own_path_score(work, &r);
    measure->has_pair = measure->own_score < perfect || measure->errors.deleted;
    if (!measure->has_pair) {
        judge_score(work, index, measure->own_score);
        return;
    }
    if (!work->pairs.conversion && !in_this_round(work, &r))
        return;
    struct cigar_totals totals = cigar_totals(&r);
    struct window window = score_window(work, &r, &totals);
    struct pair pair = pair_for(work, index, &r, &window);
    add_pair(work, pair,
             recipe->traceback ? pair_size_for_tracing(&pair) : pair_size_for_scoring(&pair));
}

/* The clips at either end continue the end diagonals. */
SHARED void trace_own_path(const struct record *r, const struct cigar_totals *t,
                           const struct window *window, int32_t *path, uint32_t lane,
                           uint32_t lanes)
{
    int64_t column = r->position - window->start - (int64_t)t->soft_before;
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);) {
        bool end_clip = walk.op == BAM_CSOFT_CLIP && (walk.base < (int64_t)t->soft_before ||
                                                      walk.base + t->soft_after >= r->length);
        bool diagonal = end_clip || op_aligns(walk.op);
        for (uint32_t i = lane; op_takes_bases(walk.op) && i < walk.length; i += lanes)
            path[walk.base + i] = (int32_t)MIN_OF(diagonal ? column + i : column - 1, INT32_MAX);
        column += diagonal || walk.op == BAM_CDEL ? walk.length : 0;
    }
}

SHARED void fill_score_pair(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    const struct pair *pair = &work->pairs.pairs[index];
    struct record r = batch_record(&work->batch, pair->owner);
    struct cigar_totals totals = cigar_totals(&r);
    struct window window = score_window(work, &r, &totals);
    fill_pair(work, pair, &r, &window, lane, lanes);
    if (pair_is_banded(pair))
        trace_own_path(&r, &totals, &window, pair_path(&work->pairs, pair), lane, lanes);
}

SHARED void collect_score(const struct work *work, uint32_t index)
{
    const struct pair *pair = &work->pairs.pairs[index];
    work->measures[pair->owner].pair = index;
    judge_score(work, pair->owner, pair->result);
}

#endif
