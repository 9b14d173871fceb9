/* Local alignment of a long query within a band around its own path, a row at a time. A short query
 * with a long target comes here too, with a band that covers everything.
 *
 * To trace it, every STRIP_ROWS-th row is kept. Each strip that the way back crosses is then
 * computed again from the row above it, with all of its rows kept. */
#ifndef BAMSIFT_ALIGN_BANDED_H
#define BAMSIFT_ALIGN_BANDED_H

#include "align/rows.h"

/* What is wanted of a row, besides that the next one can follow from it. */
enum row_wants { WANTS_CELLS = 1, WANTS_SCORE = 2, WANTS_PEAK = 4 };

/* Each back end's own. It computes the row for query base `index`, and raises the lane's peak. */
struct row_sweeper;
SHARED void advance_band_row(struct row_sweeper *sweeper, const struct band_row *above,
                             const struct band_row *row, int32_t index, uint32_t wants,
                             struct peak *peak);

struct strip {
    const struct band *band;
    struct shelf rows;
    struct band_row above;
    int32_t top;
    uint32_t lane, lanes;
};

SHARED int32_t read_strip(const void *matrix, int32_t row, int32_t column, int32_t near)
{
    const struct strip *strip = (const struct strip *)matrix;
    struct band_row cells = strip->above;
    (void)near;
    if (row > strip->top)
        cells = shelf_row(&strip->rows, strip->band, row - 1 - strip->top, row - 1);
    return column > cells.span.first && column <= cells.span.end ? cells.scores[column - 1] : 0;
}

SHARED int32_t count_band_matches(const void *matrix, const struct trail *trail, int32_t most)
{
    const struct strip *strip = (const struct strip *)matrix;
    for (int32_t done = 0;; done += (int32_t)strip->lanes) {
        int32_t own = done + (int32_t)strip->lane, column = trail->at.column - 2 - own;
        bool passes = own < most && is_match_behind(trail, own);
        if (passes) {
            struct column_span before = band_span(strip->band, trail->at.row - 2 - own);
            passes = column >= before.first && column < before.end;
        }
        int32_t stop = -lanes_largest(passes ? -INT32_MAX : -own, strip->lanes);
        if (stop < INT32_MAX)
            return stop;
    }
}

/* Every lane follows the same trail, and writes the same bytes. */
SHARED void trace_band(struct row_sweeper *sweeper, struct band band, const struct shelf *kept,
                       struct trail *trail, const struct scoring *scoring, uint32_t lane,
                       uint32_t lanes)
{
    struct strip strip;
    strip.band = &band;
    strip.rows = shelf_at(kept->cells + 2 * kept->size, &band, STRIP_ROWS);
    strip.lane = lane;
    strip.lanes = lanes;
    while (trail->at.score > 0) {
        int32_t number = (trail->at.row - 1) / STRIP_ROWS;
        band.columns = trail->at.column; /* those to the right cannot matter */
        strip.top = number * STRIP_ROWS;
        strip.above = shelf_row(kept, &band, MAX_OF(number - 1, 0), strip.top - 1);
        struct band_row above = strip.above;
        for (int32_t index = strip.top; index < trail->at.row; index++) {
            struct band_row row = shelf_row(&strip.rows, &band, index - strip.top, index);
            advance_band_row(sweeper, &above, &row, index, WANTS_CELLS, NULL);
            above = row;
        }
        trail_follow(trail, scoring, strip.top, count_band_matches, read_strip, &strip);
        lanes_meet();
    }
    trail_end(trail);
}

SHARED void align_banded_pair(const struct pair_set *set, struct pair *pair,
                              const struct scoring *scoring, struct row_sweeper *sweeper,
                              int32_t *scratch, bool traced, uint32_t lane, uint32_t lanes)
{
    struct band band = band_of(set, pair, scoring);
    struct shelf kept = shelf_at(scratch, &band, count_strips(&band, traced));
    struct band_row above = shelf_row(&kept, &band, 0, -1);
    struct peak peak = {0, 0, 0};
    for (int32_t index = 0; index < band.rows; index++) {
        struct band_row row = shelf_row(&kept, &band, traced ? index / STRIP_ROWS : 0, index);
        bool is_kept = (index + 1) % STRIP_ROWS == 0;
        advance_band_row(sweeper, &above, &row, index,
                         traced ? WANTS_PEAK | is_kept * WANTS_CELLS : WANTS_SCORE, &peak);
        above = row;
    }
    peak = lanes_best_peak(peak, lanes);
    pair->result = peak.score;
    if (traced) {
        struct trail trail = trail_begin(pair_query(set, pair), pair_target(set, pair), peak,
                                         pair_alignment(set, pair));
        trace_band(sweeper, band, &kept, &trail, scoring, lane, lanes);
    }
}

#endif
