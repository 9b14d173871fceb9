/* Inside depth: its events, and the sweep over them. */
#ifndef BAMSIFT_CENSUS_DEPTH_EVENTS_H
#define BAMSIFT_CENSUS_DEPTH_EVENTS_H

#include "census/depth.h"
#include "census/sparse.h"

/* An event is a key: its position, its interval's tag, and a bit that is set for the start. */
struct events {
    uint64_t *keys;
    size_t count;
};

/* Of positions that two mates share, which are on neither track. */
enum { TAG_SHARED = 0 };

struct group_depth {
    uint64_t depth;
    uint32_t position;
};

/* What one batch's sweeps count into. */
struct sweeper {
    struct depth_setting setting;
    int position_shift;
    uint64_t *bins; /* one for depth 0 comes first */
    struct depth_levels *levels;
    struct group_depth *groups;
    struct contig_cache *contigs;
};

/* Counts positions [from, until) of a contig. What was carried is open at `from`. */
void sweep_events(struct sweeper *sweeper, int32_t contig, uint32_t from, uint32_t until,
                  struct count_list carried, struct events own);

#endif
