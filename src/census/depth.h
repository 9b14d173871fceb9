/* Exact depth of coordinate-sorted records, for stats, for coverage and for each read group.
 *
 * Each interval is two events. A batch sweeps its own, sorted, up to its last record's start; the
 * events beyond are carried to the next batch. Only handing on the carry is done in order. */
#ifndef BAMSIFT_CENSUS_DEPTH_H
#define BAMSIFT_CENSUS_DEPTH_H

#include "census/contigs.h"
#include "census/segments.h"
#include "stage/device.h"

/* stats' histogram has a bin for depths below `min`, `count` of `step` each, and one above. */
struct depth_bins {
    uint32_t min, step, count;
};

enum { DEEPEST_LEVEL = 30 };

/* Of the records that coverage selects. */
struct depth_levels {
    uint64_t sum;
    uint64_t positions[DEEPEST_LEVEL + 1]; /* by depth; the first is not counted */
};

struct depth_setting {
    struct depth_bins bins;
    uint32_t n_contigs;
    uint32_t n_groups;               /* 0 if they are not told apart */
    uint32_t min_depth;              /* above 1, intervals carry qualities */
    const struct segments *segments; /* NULL, or with groups */
};

struct depth_totals {
    bool sorted;                 /* within each contig; if not, the rest means nothing */
    bool contigs_unbroken;       /* if not, only `bins` means anything */
    uint64_t *bins;              /* count + 2 */
    struct depth_levels *levels; /* for each group, then for all */
};

struct depth;
struct depth_batch;

/* Both return NULL for want of memory. A depth frees its batches. */
struct depth *depth_new(const struct depth_setting *setting);
struct depth_batch *depth_batch_new(struct depth *depth, struct contig_cache *contigs);
void depth_free(struct depth *depth);
/* Before it has any batch. */
void depth_use_segments(struct depth *depth, const struct segments *segments);

CHECKED int depth_gather(struct depth_batch *batch, const struct placed_batch *placed,
                         struct device *host, struct error *error);
/* In input order. */
CHECKED int depth_join(struct depth_batch *batch, struct error *error);
void depth_sweep(struct depth_batch *batch);

/* Sweeps what is still carried, through the contig cache of one of the batches. */
void depth_finish(struct depth *depth);
const struct depth_totals *depth_totals(const struct depth *depth);

#endif
