/* Depth on targets or windows. Their ends cut each contig into segments, which the sweep counts
 * into; a region, even one that overlaps others, is then a run of whole segments. */
#ifndef BAMSIFT_CENSUS_SEGMENTS_H
#define BAMSIFT_CENSUS_SEGMENTS_H

#include "io/region_list.h"

enum { N_THRESHOLDS = 4, MOST_WINDOWS = 1 << 26 };
static const uint32_t depth_thresholds[N_THRESHOLDS] = {1, 10, 20, 30};

/* Positions wrap round, which differences of running totals undo. */
struct segment_totals {
    uint64_t depth_sum;
    uint32_t positions[N_THRESHOLDS]; /* at least as deep as each threshold */
};

/* A contig's first segment is empty, and its last has no end. */
struct segments {
    const struct named_regions *targets; /* NULL for windows */
    uint32_t window;
    size_t *firsts; /* for each contig, and one more */
    uint32_t *ends;
    struct segment_totals *totals;
    bool *on_target;
    size_t count;
};

/* Call segments_free whatever this returns. */
CHECKED int segments_new(struct segments **segments, const sam_hdr_t *header,
                         const struct named_regions *targets, uint32_t window, struct error *error);
void segments_free(struct segments *segments);

/* The segment that holds the position. */
size_t segment_at(const struct segments *segments, int32_t contig, uint32_t position);
/* Any number of threads at a time. by_level[i] positions reach just i of the thresholds. */
void add_to_segment(const struct segments *segments, size_t segment, uint64_t depth_sum,
                    const uint32_t by_level[N_THRESHOLDS + 1]);

/* Turns the totals into running ones, which the next two need. */
void segments_finish(struct segments *segments);
struct segment_totals totals_of_segments(const struct segments *segments, size_t first, size_t end);
struct segment_totals totals_of_region(const struct segments *segments, struct span region);

#endif
