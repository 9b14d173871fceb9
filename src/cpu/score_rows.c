/* Smith-Waterman for long pairs on the CPU, for one instruction set. A vector holds neighbouring
 * columns of a row, and gaps along the row come from a running maximum across it. */
#include "align/banded.h"
#include "cpu/align.h"
#include "cpu/vector.h"

/* A tile's two rows stay in the first-level cache. */
enum { TILE_ROWS = 512, TILE_COLUMNS = 2048 };

struct row_sweeper {
    const uint8_t *query, *target;
    int32_t open, extend;
    int8_t steps[LETTER_UNKNOWN + 1][16]; /* by query letter and target letter */
};

static struct row_sweeper make_sweeper(const uint8_t *query, const uint8_t *target,
                                       const struct scoring *scoring)
{
    struct row_sweeper sweeper = {query, target, scoring->open, scoring->extend};
    for (uint32_t i = 0; i < sizeof sweeper.steps; i++)
        sweeper.steps[i / 16][i % 16] = (int8_t)substitution_score(scoring, i / 16, i % 16);
    return sweeper;
}

SHARED signed_word larger(signed_word a, signed_word b)
{
    return (signed_word)VECTOR_MAX(32, a, b);
}

SHARED signed_word same(int32_t value)
{
    return (signed_word)same_word((uint32_t)value);
}

/* Each lane's own number, less `distance` where it can be. */
SHARED signed_word lanes_less(int32_t distance)
{
    static const uint32_t numbers[] = {0, 0, 0, 0, 0, 0, 0,  0,  0,  1,  2,  3,
                                       4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (signed_word)load_word(numbers + ROW_PIECE / 2 - distance);
}

SHARED signed_word running_maximum(signed_word values)
{
    UNROLLED
    for (int32_t distance = 1; distance < WORD_LANES; distance *= 2)
        values = larger(values, permute_words(values, lanes_less(distance)));
    return values;
}

SHARED signed_word last_lane(signed_word values)
{
    return permute_words(values, same(WORD_LANES - 1));
}

/* What goes from one vector of a row to the next. */
struct row_carry {
    signed_word above, along, best;
};

/* `inside` marks the lanes within the band. */
SHARED void advance_vector(const struct row_sweeper *sweeper, const int8_t *steps,
                           const struct band_row *above, const struct band_row *row, int32_t at,
                           bool has_above, signed_word inside, struct row_carry *carry)
{
    const signed_word zero = same(0), ramp = lanes_less(0) * sweeper->extend;
    signed_word up = has_above ? *(signed_word *)(above->scores + at) : zero;
    signed_word gap = has_above ? *(signed_word *)(above->gaps + at) : zero;
    gap = larger(larger(gap, up - sweeper->open) - sweeper->extend, zero);
    signed_word score = shift_in(up, carry->above) + look_up_words(steps, sweeper->target + at);
    score = larger(score, gap) & inside;
    signed_word along = running_maximum(score + ramp);
    carry->above = up;
    carry->best = larger(carry->best, score);
    score = larger(score, larger(along, carry->along) - (ramp + sweeper->open)) & inside;
    carry->along = larger(last_lane(along), carry->along) - WORD_LANES * sweeper->extend;
    *(signed_word *)(row->scores + at) = score;
    *(signed_word *)(row->gaps + at) = gap;
}

/* A gap from a tile on the left may have raised the cell, but then that tile has the peak. */
SHARED void raise_peak(const struct band_row *row, int32_t index, signed_word best,
                       struct peak *peak)
{
    if (!top_bits((byte_vector)(best > peak->score)))
        return;
    best = last_lane(running_maximum(best));
    for (int32_t at = row->span.first & -WORD_LANES;; at += WORD_LANES) {
        uint64_t found = top_bits((byte_vector)(*(signed_word *)(row->scores + at) >= best));
        if (found) {
            *peak = (struct peak){best[0], index + 1, at + trailing_zeros(found) / 4 + 1};
            return;
        }
    }
}

/* Returns the best scores, by lane. Only the vectors at the two ends need masks. */
SHARED signed_word advance_row(const struct row_sweeper *given, struct band_row above,
                               struct band_row row, int32_t index, struct edge *edge)
{
    const struct row_sweeper sweeper = {NULL, given->target, given->open, given->extend};
    int8_t steps[16];
    memcpy(steps, given->steps[given->query[index]], sizeof steps);
    struct row_carry carry = {same(edge->corner), same(edge->along), same(0)};
    int32_t plain_end = MIN_OF(above.span.end, row.span.end) & -WORD_LANES;
    for (int32_t at = row.span.first & -WORD_LANES; at < row.span.end; at += WORD_LANES) {
        for (; at >= row.span.first && at < plain_end; at += WORD_LANES)
            advance_vector(&sweeper, steps, &above, &row, at, true, same(-1), &carry);
        if (at >= row.span.end)
            break;
        signed_word columns = lanes_less(0) + at;
        advance_vector(&sweeper, steps, &above, &row, at, at < above.span.end,
                       (columns >= row.span.first) & (columns < row.span.end), &carry);
    }
    *edge = (struct edge){carry.above[WORD_LANES - 1], carry.along[0]};
    return carry.best;
}

SHARED void advance_band_row(struct row_sweeper *sweeper, const struct band_row *above,
                             const struct band_row *row, int32_t index, uint32_t wants,
                             struct peak *peak)
{
    int32_t start = row->span.first & -WORD_LANES;
    bool has_corner = start > above->span.first && start <= above->span.end;
    struct edge edge = {has_corner ? above->scores[start - 1] : 0, 0};
    signed_word best = advance_row(sweeper, *above, *row, index, &edge);
    if (wants & WANTS_PEAK)
        raise_peak(row, index, best, peak);
    if (wants & WANTS_SCORE)
        peak->score = MAX_OF(peak->score, running_maximum(best)[WORD_LANES - 1]);
}

void THIS_VARIANT(cpu_align_banded)(struct queue *queue, const struct pair_set *set,
                                    struct pair *pair, const struct scoring *scoring, bool traced)
{
    struct row_sweeper sweeper =
        make_sweeper(pair_query(set, pair), pair_target(set, pair), scoring);
    int32_t *scratch = queue_scratch(queue, banded_scratch_size(set, pair, scoring, traced) + 1);
    if (scratch && traced)
        align_banded_pair(set, pair, scoring, &sweeper, scratch, true, 0, 1);
    else if (scratch)
        align_banded_pair(set, pair, scoring, &sweeper, scratch, false, 0, 1);
}

/* The tiles of one antidiagonal wait for none of each other. */
struct wave {
    struct sweep *sweep;
    struct row_sweeper sweeper;
    int32_t number, first_tile;
    struct peak peaks[LONGEST_SEQUENCE / TILE_COLUMNS + 1]; /* for each column of tiles */
};

static void sweep_tile(void *context, size_t task)
{
    struct wave *wave = context;
    const struct sweep sweep = *wave->sweep;
    int32_t tile = wave->first_tile + (int32_t)task, top = (wave->number - tile) * TILE_ROWS;
    struct column_span span = {tile * TILE_COLUMNS,
                               MIN_OF((tile + 1) * TILE_COLUMNS, sweep.columns)};
    struct edge *edges = sweep_edges(&sweep);
    struct peak peak = top ? wave->peaks[tile] : (struct peak){0};
    int32_t *scores = sweep_row(&sweep, top);
    struct band_row row = {scores, scores + sweep_stride(&sweep), span};
    for (int32_t index = top; index < MIN_OF(top + TILE_ROWS, sweep.rows); index++) {
        struct band_row above = row;
        row.scores = sweep_row(&sweep, index + 1);
        row.gaps = row.scores + sweep_stride(&sweep);
        if (tile == 0)
            edges[index] = (struct edge){0};
        raise_peak(&row, index, advance_row(&wave->sweeper, above, row, index, &edges[index]),
                   &peak);
    }
    wave->peaks[tile] = peak;
}

struct sweeps {
    struct team *team;
    struct sweep *all;
    const struct scoring *scoring;
};

static void sweep_one(void *context, size_t index)
{
    const struct sweeps *job = context;
    struct sweep *sweep = &job->all[index];
    struct wave wave;
    wave.sweep = sweep;
    wave.sweeper = make_sweeper(sweep->query, sweep->target, job->scoring);
    int32_t down = (sweep->rows + TILE_ROWS - 1) / TILE_ROWS;
    int32_t across = down ? (sweep->columns + TILE_COLUMNS - 1) / TILE_COLUMNS : 0;
    for (wave.number = 0; wave.number < down + across - 1; wave.number++) {
        wave.first_tile = MAX_OF(wave.number - down + 1, 0);
        team_for(job->team, (size_t)(MIN_OF(wave.number + 1, across) - wave.first_tile), sweep_tile,
                 &wave);
    }
    sweep->peak = (struct peak){0};
    for (int32_t tile = 0; tile < across; tile++)
        sweep->peak = better_peak(sweep->peak, wave.peaks[tile]);
}

void THIS_VARIANT(cpu_sweep)(struct queue *queue, struct sweep *sweeps, uint32_t count,
                             const struct scoring *scoring)
{
    struct sweeps job = {queue->team, sweeps, scoring};
    if (!queue->out_of_memory)
        team_for(queue->team, count, sweep_one, &job);
}
