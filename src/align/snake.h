/* The SneakySnake filter (Alser et al., Bioinformatics 2020), for any number of diagonals. Lanes
 * take 32 of them at a time. */
#ifndef BAMSIFT_ALIGN_SNAKE_H
#define BAMSIFT_ALIGN_SNAKE_H

#include "align/planes.h"
#include "align/words.h"

/* The longest run from `at` in the query, among those from `from` + i in the target for each bit i
 * of `running`. */
SHARED int32_t longest_run(const struct packed *query, const struct packed *target, int32_t at,
                           int32_t from, uint32_t running)
{
    for (int32_t run = 0;; run += PLANE_BASES) {
        struct planes letters = planes_from(query, at + run);
        struct planes low = planes_from(target, from + run);
        struct planes high = planes_from(target, from + run + PLANE_BASES);
        for (int32_t i = 0; i < PLANE_BASES; i++) {
            UNROLLED
            for (uint32_t p = 0; p < N_PLANES; p++)
                running &= (uint32_t)(((uint64_t)high.bits[p] << 32 | low.bits[p]) >> i) ^
                           ((letters.bits[p] >> i & 1) - 1);
            if (!running)
                return run + i;
        }
    }
}

/* Whether the snake gets through on the diagonals from `lowest` to `highest`. */
SHARED bool snake_accepts(const struct pair_set *set, const struct pair *pair, int64_t lowest,
                          int64_t highest, uint32_t lane, uint32_t lanes)
{
    struct packed query = packed_query(set, pair), target = packed_target(set, pair);
    int64_t length = pair->query_length, allowed = pair->limit;
    for (int64_t at = 0; length - at > allowed; at++) {
        int64_t last = MIN_OF(at + highest, (int64_t)pair->target_length - 1);
        int32_t longest = 0;
        for (int64_t from = MAX_OF(at + lowest, 0) + PLANE_BASES * (int64_t)lane; from <= last;
             from += PLANE_BASES * (int64_t)lanes) {
            int32_t run = longest_run(&query, &target, (int32_t)at, (int32_t)from,
                                      UINT32_MAX >> MAX_OF(from + PLANE_BASES - 1 - last, 0));
            longest = MAX_OF(longest, run);
        }
        at += lanes_largest(longest, lanes);
        if (at < length && allowed-- == 0)
            return false;
    }
    return true;
}

#endif
