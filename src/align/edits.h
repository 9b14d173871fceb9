/* Whether a query is within a limit of edits of some stretch of a target, by Myers' bit vectors
 * (JACM 1999). The matrix is done in strips of 64 query bases a lane; lanes run a column apart,
 * each handing the change along its bottom row to the next. */
#ifndef BAMSIFT_ALIGN_EDITS_H
#define BAMSIFT_ALIGN_EDITS_H

#include "align/pairs.h"

struct edit_strip {
    uint64_t planes[4], known; /* the query's letters, a bit of each at a time */
    uint64_t rises, falls;     /* the changes down the current column */
    uint32_t rows;
};

SHARED struct edit_strip edit_strip_begin(const uint8_t *query, int64_t first, int64_t length)
{
    struct edit_strip strip;
    memset(&strip, 0, sizeof strip);
    strip.rows = (uint32_t)clamp_i64(length - first, 0, 64);
    strip.rises = UINT64_MAX;
    for (uint32_t row = 0; row < strip.rows; row += 8) {
        /* The multiplication gathers the lowest bit of each byte. */
        const uint64_t lowest = 0x0101010101010101, gather = 0x0102040810204080;
        uint64_t letters = load_u64(query + first + row);
        for (uint32_t bit = 0; bit < 4; bit++)
            strip.planes[bit] |= (letters >> bit & lowest) * gather >> 56 << row;
        strip.known |= (~letters >> 4 & lowest) * gather >> 56 << row;
    }
    return strip;
}

/* Moves one column on, given the change along the row above. Returns that along the bottom row. */
SHARED int32_t edit_strip_advance(struct edit_strip *strip, uint32_t letter, int32_t above)
{
    uint64_t equal = strip->known;
    for (uint32_t bit = 0; bit < 4; bit++)
        equal &= strip->planes[bit] ^ ((uint64_t)(letter >> bit & 1) - 1);
    uint64_t vertical = equal | strip->falls;
    equal |= above < 0;
    uint64_t horizontal = (((equal & strip->rises) + strip->rises) ^ strip->rises) | equal;
    uint64_t rises = strip->falls | ~(horizontal | strip->rises), falls = strip->rises & horizontal;
    uint32_t bottom = strip->rows - 1;
    int32_t below = (int32_t)(rises >> bottom & 1) - (int32_t)(falls >> bottom & 1);
    rises = rises << 1 | (above > 0);
    falls = falls << 1 | (above < 0);
    strip->rises = falls | ~(vertical | rises);
    strip->falls = rises & vertical;
    return below;
}

/* Only the columns that an alignment within the limit could cross are computed. Those outside are
 * taken to rise by one a step, which never underestimates. */
SHARED bool within_edits(const struct pair_set *set, const struct pair *pair, uint32_t lane,
                         uint32_t lanes)
{
    const uint8_t *query = pair_query(set, pair), *target = pair_target(set, pair);
    int8_t *changes = (int8_t *)pair_work_area(set, pair);
    int64_t length = pair->query_length, window = pair->target_length, limit = pair->limit;
    int64_t done_until = 0;
    int32_t corner = 0; /* the distance above the strip, left of its first column */
    if (length > window + limit)
        return false;
    for (int64_t top = 0; top < length; top += 64 * (int64_t)lanes) {
        int64_t bottom = MIN_OF(top + 64 * (int64_t)lanes, length);
        int64_t first = MAX_OF(top - limit, 0), next_first = bottom - limit;
        int64_t end = MIN_OF(bottom + window - length + limit, window);
        struct edit_strip strip = edit_strip_begin(query, top + 64 * (int64_t)lane, length);
        int32_t distance = corner + (int32_t)(bottom - top), least = distance, change = 0;
        corner = distance;
        for (int64_t step = first; step < end + lanes - 1; step++) {
            int64_t column = step - lane;
            change = lane_below(change, 1);
            if (column < first || column >= end)
                continue;
            if (lane == 0)
                change = top == 0 ? 0 : column < done_until ? changes[column] : 1;
            if (strip.rows)
                change = edit_strip_advance(&strip, target[column], change);
            if (lane == lanes - 1)
                changes[column] = (int8_t)change;
            distance += change;
            least = MIN_OF(least, distance);
            corner = column < next_first ? distance : corner;
        }
        if (lane_last(least) > limit)
            return false;
        corner = lane_last(corner);
        done_until = end;
        lanes_meet();
    }
    return true;
}

/* Settles a pair that the snake let through. */
SHARED void confirm_pair(const struct pair_set *set, uint32_t index, uint32_t lane, uint32_t lanes)
{
    struct pair *pair = &set->pairs[index];
    if (lane_last(pair->result) == PAIR_WITHIN && !within_edits(set, pair, lane, lanes) &&
        lane == 0)
        pair->result = PAIR_TOO_FAR;
}

#endif
