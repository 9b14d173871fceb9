/* The kinds of limit that a rule can have. All are inclusive. */
#ifndef BAMSIFT_STAGE_LIMITS_H
#define BAMSIFT_STAGE_LIMITS_H

#include "base/portable.h"

/* A decimal as the user wrote it, so that comparing with it is exact. */
struct fraction {
    uint32_t numerator, denominator;
};

/* A number of bases, or a share of those judged if the denominator is not 0. */
struct amount {
    uint32_t bases;
    struct fraction share;
};

/* The upper limit is kept as its complement, so that zeros set no limit. */
struct bounds {
    uint32_t least, below_most;
};

SHARED uint64_t amount_of(struct amount amount, uint64_t whole)
{
    return amount.share.denominator ? whole * amount.share.numerator / amount.share.denominator
                                    : amount.bases;
}

SHARED bool in_bounds(struct bounds bounds, uint64_t value)
{
    return value >= bounds.least && value <= (uint32_t)~bounds.below_most;
}

SHARED bool falls_short(uint64_t part, uint64_t whole, struct fraction least)
{
    return part * least.denominator < whole * least.numerator;
}

#endif
