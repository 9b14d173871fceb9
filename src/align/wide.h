/* Which pairs the snake and the exact distance must look at, and the way of those that are not
 * narrow. */
#ifndef BAMSIFT_ALIGN_WIDE_H
#define BAMSIFT_ALIGN_WIDE_H

#include "align/edits.h"
#include "align/narrow.h"
#include "align/snake.h"

/* Against a window, the exact distance always follows. With a higher limit, chance runs hide every
 * error and the filter costs more than it saves. It knows nothing of conversions. */
enum { SNAKE_LARGEST_LIMIT = 64 };

/* False if the pair's result, which it may set, needs no test. */
SHARED bool needs_test(const struct pair_set *set, struct pair *pair, enum edit_test test)
{
    if (test == TEST_DISTANCE && pair->result == PAIR_TOO_FAR)
        return false;
    if (lengths_reject(set, pair))
        pair->result = PAIR_TOO_FAR;
    else if (test == TEST_SNAKE && !set->whole &&
             (pair->limit > SNAKE_LARGEST_LIMIT || set->conversion))
        pair->result = PAIR_WITHIN;
    else
        return true;
    return false;
}

/* What passes on some diagonals passes on all, and related sequences stay near the diagonals on
 * which they begin and end. So a few are tried first. */
SHARED bool test_wide_pair(const struct pair_set *set, const struct pair *pair, enum edit_test test,
                           uint32_t lane, uint32_t lanes)
{
    enum { FIRST_REACH = 64, GROWTH = 8 };
    int64_t limit = pair->limit, spare = (int64_t)pair->target_length - pair->query_length;
    int64_t lowest = -limit, highest = count_diagonals(set, pair) - 1 - limit;
    if (set->whole && test == TEST_DISTANCE) {
        /* A path that strays has to come back. */
        lowest = -((limit - spare) / 2);
        highest = (limit + spare) / 2;
    }
    for (int64_t reach = FIRST_REACH;; reach *= GROWTH) {
        int64_t low = MIN_OF(spare, 0) - reach, high = MAX_OF(spare, 0) + reach;
        bool last = !set->whole || 2 * (high - low) > highest - lowest;
        low = last ? lowest : MAX_OF(low, lowest);
        high = last ? highest : MIN_OF(high, highest);
        bool passes = test == TEST_SNAKE ? snake_accepts(set, pair, low, high, lane, lanes)
                                         : within_edits(set, pair, low, high, lane, lanes);
        if (passes || last)
            return passes;
    }
}

#endif
