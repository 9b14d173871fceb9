/* Local alignment score of a long query, within a band around its own path. Lanes take neighbouring
 * columns of a row; gaps along the row come from a running maximum across them. */
#ifndef BAMSIFT_ALIGN_BANDED_H
#define BAMSIFT_ALIGN_BANDED_H

#include "align/snake.h"

/* Negative scores never matter to a local alignment, so 0 also stands for cells off the band. */
SHARED void score_banded_pair(const struct pair_set *set, uint32_t index,
                              const struct scoring *scoring, uint32_t lane, uint32_t lanes)
{
    struct pair *pair = &set->pairs[index];
    const uint8_t *query = pair_query(set, pair), *target = pair_target(set, pair);
    int32_t rows = (int32_t)pair->query_length, columns = (int32_t)pair->target_length;
    int32_t *path = pair_path(set, pair), *scores = path + rows, *gaps_down = scores + columns;
    int32_t extend = scoring->extend, first_step = scoring->open + extend;
    int32_t best = 0, above_first = 0, above_end = 0;

    for (int32_t row = 0; row < rows; row++) {
        int32_t reach = row + 1 < rows ? MAX_OF(path[row], path[row + 1] - 1) : path[row];
        int32_t first = (int32_t)clamp_i64((int64_t)path[row] - scoring->band, 0, columns);
        int32_t end = (int32_t)clamp_i64((int64_t)reach + scoring->band + 1, 0, columns);
        int32_t corner = first > above_first && first <= above_end ? scores[first - 1] : 0;
        int32_t gap_along = 0;
        uint32_t letter = query[row];
        for (int32_t start = first; start < end; start += (int32_t)lanes) {
            int32_t column = start + (int32_t)lane;
            int32_t above = column < above_end ? scores[column] : 0;
            int32_t diagonal = lane_below(above, 1), score = 0, gap_down = 0;
            diagonal = lane ? diagonal : corner;
            corner = lane_last(above);
            if (column < above_end)
                gap_down = MAX_OF(gaps_down[column] - extend, MAX_OF(above - first_step, 0));
            if (column < end)
                score = diagonal + substitution_score(scoring, letter, target[column]);
            score = MAX_OF(score, gap_down);

            /* The best gap along the row that reaches the next column. */
            int32_t leaving = MAX_OF(score - first_step, lane ? 0 : gap_along - extend);
            for (uint32_t distance = 1; distance < lanes; distance *= 2) {
                int32_t extended = lane_below(leaving, distance) - extend * (int32_t)distance;
                leaving = MAX_OF(leaving, extended);
            }
            int32_t arriving = lane_below(leaving, 1);
            score = MAX_OF(score, lane ? arriving : gap_along);
            gap_along = lane_last(MAX_OF(leaving, 0));
            if (column < end) {
                scores[column] = score;
                gaps_down[column] = gap_down;
                best = MAX_OF(best, score);
            }
        }
        above_first = first;
        above_end = end;
        lanes_meet();
    }
    best = lanes_largest(best, lanes);
    if (lane == 0)
        pair->result = best;
}

#endif
