/* The positions that both mates of a proper pair cover, which depth on targets counts once. Most
 * mates meet within their batch; only those left waiting at its end go through the ordered step. */
#ifndef BAMSIFT_CENSUS_SHARED_BASES_H
#define BAMSIFT_CENSUS_SHARED_BASES_H

#include "base/error.h"
#include "census/placed.h"

/* First mates, by key: of one batch, or those that batches have left. They start out NULL. */
struct waiting_mates;
void waiting_mates_free(struct waiting_mates *waiting);

/* These fail only for want of memory. The first takes batches in any order, the second in input
 * order. Each fills one of the batch's lists. */
CHECKED int meet_mates_in_batch(struct waiting_mates **own, struct placed_batch *batch);
CHECKED int meet_mates_left_waiting(struct waiting_mates **left, const struct waiting_mates *own,
                                    struct placed_batch *batch);

#endif
