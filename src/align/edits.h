/* Whether a query is within a limit of edits of a target, by Myers' bit vectors (JACM 1999). The
 * matrix is done in strips of 64 query bases a lane; lanes run a column apart, each handing the
 * change along its bottom row to the next. */
#ifndef BAMSIFT_ALIGN_EDITS_H
#define BAMSIFT_ALIGN_EDITS_H

#include "align/planes.h"
#include "align/words.h"

struct edit_strip {
    uint64_t planes[N_PLANES]; /* of the query */
    uint64_t rises, falls;     /* the changes down the current column */
    uint64_t converted;        /* the rows that also match the base `conversion` */
    uint32_t conversion, rows;
};

SHARED struct edit_strip edit_strip_begin(const struct packed *query, int64_t first, int64_t length,
                                          enum conversion conversion)
{
    struct edit_strip strip;
    struct planes low = block_at(query, (int32_t)(first / PLANE_BASES));
    struct planes high = block_at(query, (int32_t)(first / PLANE_BASES) + 1);
    for (uint32_t p = 0; p < N_PLANES; p++)
        strip.planes[p] = (uint64_t)high.bits[p] << 32 | low.bits[p];
    strip.conversion = conversion;
    strip.converted = conversion ? UINT64_MAX : 0;
    for (uint32_t p = 0; p < N_PLANES; p++)
        strip.converted &= converted_base(conversion) >> p & 1 ? strip.planes[p] : ~strip.planes[p];
    strip.rises = UINT64_MAX;
    strip.falls = 0;
    strip.rows = (uint32_t)clamp_i64(length - first, 0, 64);
    return strip;
}

/* Moves on to a column, given the change along the row above. Returns that along the bottom row. */
SHARED int32_t edit_strip_advance(struct edit_strip *strip, const struct packed *target,
                                  uint32_t column, int32_t above)
{
    struct planes letters = target->blocks[column / PLANE_BASES];
    uint64_t equal = UINT64_MAX;
    UNROLLED
    for (uint32_t p = 0; p < N_PLANES; p++)
        equal &= strip->planes[p] ^ ((uint64_t)(letters.bits[p] >> column % PLANE_BASES & 1) - 1);
    if (strip->converted) {
        uint32_t letter = 0;
        for (uint32_t p = 0; p < N_PLANES; p++)
            letter |= (letters.bits[p] >> column % PLANE_BASES & 1) << p;
        equal |= letter == strip->conversion ? strip->converted : 0;
    }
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

/* Only the columns that the diagonals from `lowest` to `highest` cross are computed. Those outside
 * are taken to rise by one a step, which never underestimates. */
SHARED bool within_edits(const struct pair_set *set, const struct pair *pair, int64_t lowest,
                         int64_t highest, uint32_t lane, uint32_t lanes)
{
    struct packed query = packed_query(set, pair), target = packed_target(set, pair);
    int8_t *changes = (int8_t *)(target.blocks + target.n_blocks);
    int64_t length = pair->query_length, window = pair->target_length, limit = pair->limit;
    int64_t done_until = 0;
    int32_t corner = 0; /* the distance above the strip, left of its first column */
    int32_t distance = 0;
    if (length > window + limit)
        return false;
    for (int64_t top = 0; top < length; top += 64 * (int64_t)lanes) {
        int64_t bottom = MIN_OF(top + 64 * (int64_t)lanes, length);
        int64_t first = MAX_OF(top + lowest, 0), next_first = bottom + lowest;
        int64_t end = MIN_OF(bottom + highest, window);
        struct edit_strip strip =
            edit_strip_begin(&query, top + 64 * (int64_t)lane, length, set->conversion);
        distance = corner += (int32_t)(bottom - top);
        int32_t least = distance, change = 0;
        for (int64_t step = first; step < end + lanes - 1; step++) {
            int64_t column = step - lane;
            change = lane_below(change, 1);
            if (column < first || column >= end)
                continue;
            if (lane == 0)
                change = top == 0 ? set->whole : column < done_until ? changes[column] : 1;
            if (strip.rows)
                change = edit_strip_advance(&strip, &target, (uint32_t)column, change);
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
    return !set->whole || lane_last(distance) <= limit;
}

#endif
