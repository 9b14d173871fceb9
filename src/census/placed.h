/* A batch as the host's steps take it, and a watch on the order of its records. */
#ifndef BAMSIFT_CENSUS_PLACED_H
#define BAMSIFT_CENSUS_PLACED_H

#include "stage/census_work.h"

/* Positions that a record covers, as its mate did before it. */
struct shared_stretch {
    uint32_t record, start, end;
};

/* In the order of the records. */
struct shared_list {
    struct shared_stretch *items;
    size_t count, capacity;
};

struct placed_batch {
    struct placement *placements;
    const struct interval *intervals;
    uint32_t count;
    size_t n_intervals;
    uint64_t *mate_keys;
    struct shared_list shared[2];
};

/* Like samtools stats, this objects only to going back within a contig. */
struct order_watch {
    bool begun, broken;
    int32_t first_contig, first_position, contig, position;
};

SHARED void watch_order(struct order_watch *watch, int32_t contig, int32_t position)
{
    if (!watch->begun)
        *watch = (struct order_watch){true, false, contig, position, contig, position};
    watch->broken |= contig == watch->contig && position < watch->position;
    watch->contig = contig;
    watch->position = position;
}

SHARED void continue_watch(struct order_watch *watch, const struct order_watch *next)
{
    if (!next->begun)
        return;
    watch_order(watch, next->first_contig, next->first_position);
    watch->broken |= next->broken;
    watch->contig = next->contig;
    watch->position = next->position;
}

#endif
