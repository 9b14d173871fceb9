/* The SneakySnake filter (Alser et al., Bioinformatics 2020), for a query against a window. */
#ifndef BAMSIFT_ALIGN_SNAKE_H
#define BAMSIFT_ALIGN_SNAKE_H

#include "align/pairs.h"

/* With more diagonals, chance runs hide every error and the filter costs more than it saves. */
enum { SNAKE_LARGEST_LIMIT = 64 };

SHARED int64_t matching_run(const uint8_t *a, const uint8_t *b, int64_t most)
{
    int64_t run = 0;
    for (; run < most; run += 8) {
        uint64_t difference = load_u64(a + run) ^ load_u64(b + run);
        if (difference) {
            run += trailing_zeros(difference) / 8;
            break;
        }
    }
    return MIN_OF(run, most);
}

SHARED int32_t lanes_largest(int32_t value, uint32_t lanes)
{
    for (uint32_t distance = 1; distance < lanes; distance *= 2) {
        int32_t other = lane_below(value, distance);
        value = MAX_OF(value, other);
    }
    return lane_last(value);
}

/* False only if no stretch of the target is within the pair's limit of the query. */
SHARED bool snake_accepts(const struct pair_set *set, const struct pair *pair, uint32_t lane,
                          uint32_t lanes)
{
    const uint8_t *query = pair_query(set, pair), *target = pair_target(set, pair);
    int64_t length = pair->query_length, window = pair->target_length, limit = pair->limit;
    for (int64_t at = 0, obstacles = 0; at < length; at++) {
        int64_t last = MIN_OF(at + window - length + limit, window - 1), longest = 0;
        for (int64_t from = MAX_OF(at - limit, 0) + lane; from <= last; from += lanes) {
            int64_t run =
                matching_run(query + at, target + from, MIN_OF(length - at, window - from));
            longest = MAX_OF(longest, run);
        }
        at += lanes_largest((int32_t)longest, lanes);
        if (at < length && ++obstacles > limit)
            return false;
    }
    return true;
}

SHARED void snake_pair(const struct pair_set *set, uint32_t index, uint32_t lane, uint32_t lanes)
{
    struct pair *pair = &set->pairs[index];
    bool accepted = pair->limit > SNAKE_LARGEST_LIMIT || snake_accepts(set, pair, lane, lanes);
    if (lane == 0)
        pair->result = accepted ? PAIR_WITHIN : PAIR_TOO_FAR;
}

#endif
