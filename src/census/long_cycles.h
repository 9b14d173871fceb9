/* The cycles past DENSE_CYCLES, one by one. Tables for the longest reads are too large for each
 * slot to have its own, so they are shared, in tiles that take turns. */
#ifndef BAMSIFT_CENSUS_LONG_CYCLES_H
#define BAMSIFT_CENSUS_LONG_CYCLES_H

#include "base/team.h"
#include "stage/work.h"

/* With hard clips, by which a small record could otherwise ask for a report of any size. */
enum { MOST_CYCLES = 1 << 23 };

struct long_cycles;

/* NULL for want of memory. */
struct long_cycles *long_cycles_new(void);
void long_cycles_free(struct long_cycles *cycles);

/* All in host memory; `genome` is NULL if mismatches are not wanted. Any number of threads at a
 * time. */
CHECKED int count_long_cycles(struct long_cycles *cycles, const struct batch *batch,
                              const struct placement *placements, const struct genome *genome,
                              struct team *team, struct error *error);

uint64_t long_cycles_at(const struct long_cycles *cycles, uint32_t row, uint64_t cycle);

#endif
