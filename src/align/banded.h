/* Local alignment of a long query within a band around its own path, a row at a time. A short query
 * with a long target comes here too, with a band that covers everything.
 *
 * To trace it, every STRIP_ROWS-th row is kept. Each strip that the way back crosses is then
 * computed again from the row above it, with all of its rows kept. */
#ifndef BAMSIFT_ALIGN_BANDED_H
#define BAMSIFT_ALIGN_BANDED_H

#include "align/rows.h"

/* Each back end's own two functions. The first computes the row for query base `index`, and raises
 * the lane's peak; only with `locate` need it say where that is. */
struct row_sweeper;
SHARED void advance_band_row(const struct row_sweeper *sweeper, const struct band_row *above,
                             const struct band_row *row, int32_t index, bool locate,
                             struct peak *peak);
/* Moves a row that only the next one will read to faster memory, if there is any. */
SHARED void place_passing_row(const struct row_sweeper *sweeper, struct band_row *row);

struct strip {
    const struct band *band;
    struct shelf rows;
    struct band_row above;
    int32_t top;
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

/* The last lane follows the trail, and tells the others where it has got to. */
SHARED void trace_band(const struct row_sweeper *sweeper, const struct band *band,
                       const struct shelf *kept, struct trail *trail, const struct scoring *scoring,
                       uint32_t lane, uint32_t lanes)
{
    struct strip strip;
    strip.band = band;
    strip.rows = shelf_at(kept->cells + 2 * kept->size, band, STRIP_ROWS);
    while (lane_last(trail->at.score) > 0) {
        int32_t bottom = lane_last(trail->at.row), number = (bottom - 1) / STRIP_ROWS;
        strip.top = number * STRIP_ROWS;
        strip.above = shelf_row(kept, band, MAX_OF(number - 1, 0), strip.top - 1);
        struct band_row above = strip.above;
        struct peak ignored = {0, 0, 0};
        for (int32_t index = strip.top; index < bottom; index++) {
            struct band_row row = shelf_row(&strip.rows, band, index - strip.top, index);
            advance_band_row(sweeper, &above, &row, index, false, &ignored);
            above = row;
        }
        if (lane == lanes - 1)
            trail_follow(trail, scoring, strip.top, true, read_strip, &strip);
        lanes_meet();
    }
    if (lane == lanes - 1)
        trail_end(trail);
}

SHARED void align_banded_pair(const struct pair_set *set, struct pair *pair,
                              const struct scoring *scoring, const struct row_sweeper *sweeper,
                              int32_t *scratch, bool traced, uint32_t lane, uint32_t lanes)
{
    struct band band = band_of(set, pair, scoring);
    struct shelf kept = shelf_at(scratch, &band, count_strips(&band, traced));
    struct band_row above = shelf_row(&kept, &band, 0, -1);
    struct peak peak = {0, 0, 0};
    for (int32_t index = 0; index < band.rows; index++) {
        struct band_row row = shelf_row(&kept, &band, traced ? index / STRIP_ROWS : 0, index);
        if (!traced || (index + 1) % STRIP_ROWS)
            place_passing_row(sweeper, &row);
        advance_band_row(sweeper, &above, &row, index, traced, &peak);
        above = row;
    }
    peak = lanes_best_peak(peak, lanes);
    pair->result = peak.score;
    if (traced) {
        struct trail trail = trail_begin(pair_query(set, pair), pair_target(set, pair), peak,
                                         pair_alignment(set, pair));
        trace_band(sweeper, &band, &kept, &trail, scoring, lane, lanes);
    }
}

#endif
