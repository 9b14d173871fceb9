/* The way back from a local alignment's end, from the scores of the cells alone.
 *
 * The tie rule of every kernel: the alignment ends as early as it can in the query, and then in the
 * target. Going back from there, a pair of bases is preferred to a deletion and that to an
 * insertion, a gap is as short as it can be, and the alignment begins as soon as its score is
 * reached. */
#ifndef BAMSIFT_ALIGN_TRACEBACK_H
#define BAMSIFT_ALIGN_TRACEBACK_H

#include <htslib/sam.h>

#include "align/pairs.h"

/* Cell (row, column) comes after that many query and target bases. */
struct peak {
    int32_t score, row, column;
};

SHARED struct peak better_peak(struct peak a, struct peak b)
{
    if (a.score != b.score)
        return a.score > b.score ? a : b;
    return a.row < b.row || (a.row == b.row && a.column < b.column) ? a : b;
}

/* Ends are exclusive, and all is 0 if no bases match. Its runs follow it in memory, the last one
 * first: a byte each, with the kind above the length. A long one takes several. */
struct alignment {
    int32_t query_start, query_end, target_start, target_end;
    uint32_t n_runs;
};

enum run_kind { RUN_INSERTED, RUN_DELETED, RUN_MATCHED, RUN_MISMATCHED };
enum { RUN_BITS = 6, LONGEST_RUN = (1 << RUN_BITS) - 1 };

SHARED uint8_t *alignment_runs(const struct alignment *alignment)
{
    return (uint8_t *)(alignment + 1);
}

/* Each run has a base of one sequence or both, so this is enough. */
SHARED uint64_t alignment_size(const struct pair *pair)
{
    return round_up(sizeof(struct alignment) + pair->query_length + pair->target_length,
                    PAIR_ALIGNMENT);
}

/* Where `trace` leaves it. */
SHARED struct alignment *pair_alignment(const struct pair_set *set, const struct pair *pair)
{
    return (struct alignment *)(pair_query(set, pair) + pair_size_for_scoring(pair));
}

SHARED uint64_t pair_size_for_tracing(const struct pair *pair)
{
    return pair_size_for_scoring(pair) + alignment_size(pair);
}

/* Reads an alignment forwards, as CIGAR operations. */
struct run_walk {
    const uint8_t *runs;
    uint32_t left, op, length;
};

SHARED struct run_walk runs_begin(const struct alignment *alignment)
{
    struct run_walk walk = {alignment_runs(alignment), alignment->n_runs, 0, 0};
    return walk;
}

SHARED bool runs_next(struct run_walk *walk)
{
    if (walk->left == 0)
        return false;
    uint32_t kind = walk->runs[walk->left - 1] >> RUN_BITS;
    walk->op = kind < RUN_MATCHED ? BAM_CINS + kind : BAM_CEQUAL + kind - RUN_MATCHED;
    walk->length = 0;
    while (walk->left && walk->runs[walk->left - 1] >> RUN_BITS == kind)
        walk->length += walk->runs[--walk->left] & LONGEST_RUN;
    return true;
}

struct trail {
    const uint8_t *query, *target;
    struct alignment *alignment;
    struct peak at; /* inside an insertion, its score is that of the gap so far */
    bool inserting;
    int32_t cell;                  /* and this is the cell's own */
    uint32_t n_runs, kind, length; /* the last two are of the run not yet stored */
};

SHARED struct trail trail_begin(const uint8_t *query, const uint8_t *target, struct peak peak,
                                struct alignment *alignment)
{
    if (peak.score == 0)
        peak.row = peak.column = 0;
    struct trail trail = {query, target, alignment, peak, false, 0, 0, RUN_MATCHED, 0};
    alignment->query_end = peak.row;
    alignment->target_end = peak.column;
    return trail;
}

SHARED void trail_store_run(struct trail *trail)
{
    while (trail->length) {
        uint32_t part = MIN_OF(trail->length, (uint32_t)LONGEST_RUN);
        alignment_runs(trail->alignment)[trail->n_runs++] =
            (uint8_t)(trail->kind << RUN_BITS | part);
        trail->length -= part;
    }
}

/* Moves back over `length` steps of one kind, which had added `gained` to the score. */
SHARED void trail_move(struct trail *trail, enum run_kind kind, int32_t length, int32_t gained)
{
    if (kind != trail->kind)
        trail_store_run(trail);
    trail->kind = kind;
    trail->length += (uint32_t)length;
    trail->at.row -= kind == RUN_DELETED ? 0 : length;
    trail->at.column -= kind == RUN_INSERTED ? 0 : length;
    trail->at.score -= gained;
}

SHARED void trail_end(struct trail *trail)
{
    trail_store_run(trail);
    trail->alignment->query_start = trail->at.row;
    trail->alignment->target_start = trail->at.column;
    trail->alignment->n_runs = trail->n_runs;
}

/* A cell's score, which is 0 outside what was computed. `near` is that of a cell next to it, from
 * which a matrix that keeps only the lowest bits can tell the rest. */
typedef int32_t cell_reader(const void *matrix, int32_t row, int32_t column, int32_t near);

/* That of the shortest deletion that gives the cell its score, or 0. */
SHARED int32_t deletion_length(struct peak at, const struct scoring *scoring, cell_reader *read,
                               const void *matrix)
{
    int32_t cell = at.score, least = at.score;
    for (int32_t length = 1;; length++) {
        cell = read(matrix, at.row, at.column - length, cell);
        least += scoring->extend;
        if (cell == least + scoring->open)
            return length;
        if (cell < least)
            return 0;
    }
}

/* A match is always the best way into its cell, unless it comes from outside a band. So runs of
 * them are passed without reading any cell. This counts those that end at the trail, up to `most`.
 */
typedef int32_t match_counter(const void *matrix, const struct trail *trail, int32_t most);

SHARED bool is_match_behind(const struct trail *trail, int32_t distance)
{
    uint32_t letter = trail->query[trail->at.row - 1 - distance];
    return letter == trail->target[trail->at.column - 1 - distance] && base_is_definite(letter);
}

SHARED int32_t count_matches(const void *matrix, const struct trail *trail, int32_t most)
{
    int32_t count = 0;
    (void)matrix;
    while (count < most && is_match_behind(trail, count))
        count++;
    return count;
}

/* Takes a step that is not one of those. */
SHARED void trail_turn(struct trail *trail, const struct scoring *scoring, cell_reader *read,
                       const void *matrix)
{
    const struct peak *at = &trail->at;
    if (!trail->inserting) {
        uint32_t a = trail->query[at->row - 1], b = trail->target[at->column - 1];
        int32_t step = substitution_score(scoring, a, b);
        if (read(matrix, at->row - 1, at->column - 1, at->score) + step == at->score) {
            trail_move(trail, a == b || step > 0 ? RUN_MATCHED : RUN_MISMATCHED, 1, step);
            return;
        }
        int32_t length = deletion_length(*at, scoring, read, matrix);
        if (length) {
            trail_move(trail, RUN_DELETED, length, -scoring->open - length * scoring->extend);
            return;
        }
        trail->cell = at->score;
    }
    trail_move(trail, RUN_INSERTED, 1, -scoring->extend);
    trail->cell = read(matrix, at->row, at->column, trail->cell);
    trail->inserting = trail->cell != at->score + scoring->open;
    if (!trail->inserting)
        trail->at.score = trail->cell;
}

/* Goes back until the alignment begins, or to row `top`. */
SHARED void trail_follow(struct trail *trail, const struct scoring *scoring, int32_t top,
                         match_counter *count, cell_reader *read, const void *matrix)
{
    const struct peak *at = &trail->at;
    while (at->score > 0 && at->row > top) {
        int32_t most = MIN_OF(MIN_OF(at->row - top, at->column), at->score / scoring->match);
        int32_t run = trail->inserting ? 0 : count(matrix, trail, most);
        if (run)
            trail_move(trail, RUN_MATCHED, run, run * scoring->match);
        if (at->score > 0 && at->row > top)
            trail_turn(trail, scoring, read, matrix);
    }
}

/* For a short pair, whose whole matrix is at hand. */
SHARED void trace_pair(const struct pair_set *set, const struct pair *pair, struct peak peak,
                       const struct scoring *scoring, cell_reader *read, const void *matrix)
{
    struct trail trail =
        trail_begin(pair_query(set, pair), pair_target(set, pair), peak, pair_alignment(set, pair));
    trail_follow(&trail, scoring, 0, count_matches, read, matrix);
    trail_end(&trail);
}

#endif
