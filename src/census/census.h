/* A census counts a stream of records for the reports. Each slot has a counter, which takes its
 * batches through these steps:
 *
 *   census_count     any order   the back end's passes
 *   census_overlaps  in order    only where mates' overlaps count once
 *   census_place     any order   on the host: contigs, GC bins, long reads, depth events
 *   census_join      in order    what a batch needs from the one before
 *   census_sweep     any order   depth and barcodes
 */
#ifndef BAMSIFT_CENSUS_CENSUS_H
#define BAMSIFT_CENSUS_CENSUS_H

#include <pthread.h>

#include "census/contigs.h"
#include "census/depth.h"
#include "census/long_cycles.h"
#include "census/sparse.h"
#include "io/reference.h"

enum {
    COUNT_FLAGS = 1,
    COUNT_CONTIGS = 2,
    COUNT_COVERAGE = 4,
    COUNT_STATS = 8,
    COUNT_METRICS = 16, /* needs the two before it, with their default rules */
    COUNT_LONG_CYCLES = 32,
    COUNT_READS = 1 << 10, /* what only FASTQ has; needs COUNT_STATS */
};

/* With more read groups, only the whole is described. */
enum { MOST_READ_GROUPS = 20000 };

struct census_options {
    struct stats_rules stats;
    struct coverage_rules coverage;
    struct depth_bins depth_bins;
    uint32_t gc_bin;
    const char *only_group; /* a read group or a sample */
    bool remove_overlaps;
    uint32_t window;
};

/* What a census is of. All of it outlives the census. */
struct census_setting {
    uint32_t wanted;
    const struct census_options *options;
    struct regions targets;
    sam_hdr_t *header;
    struct reference *reference;
    struct team *team;
    const char *input_name;
    const struct backend *host; /* the CPU's */
};

struct census {
    struct census_setting setting;
    /* In host memory. Its tallies are the totals, after census_finish. */
    struct census_work work;
    char **group_names;
    uint32_t error_weights[N_QUALITIES];
    uint8_t adapter_filter[1 << FILTER_BITS];
    size_t tally_size;
    uint64_t *totals; /* the tallies' block: a counter's, or its own if it has no counters */

    pthread_mutex_t lock;
    struct counter *counters;
    uint64_t longest[N_FRAGMENTS];
    struct sparse *rare;
    /* For each bin of GC depth. The last two are the reference's, if any, after census_finish. */
    struct sparse *gc_reads, *gc_bases, *gc_lengths;
    struct contig_totals *contigs; /* that of contig -1 comes first */
    struct long_cycles *long_cycles;
    struct depth *depth;
    struct overlaps *overlaps;
    struct segments *segments;
    struct waiting_mates *left_waiting;
    struct order_watch stats_order;
};

/* Call census_free whatever this returns, once the counters' devices have been closed. */
CHECKED int census_new(const struct census_setting *setting, struct census **census,
                       struct error *error);
/* With COUNT_METRICS, before any counting: depth on the targets, if there are any, or in windows.
 */
CHECKED int census_watch_regions(struct census *census, const struct named_regions *targets,
                                 struct error *error);
/* Leaves segments_finish to the caller. */
CHECKED int census_finish(struct census *census, struct error *error);
void census_free(struct census *census);

/* `model` gives the recipe and the genome on `device`. NULL for want of
 * memory. */
struct counter *census_counter(struct census *census, const struct work *model,
                               struct device *device);

/* Records stay in the back end's memory until the last step. */
struct counted_batch {
    struct batch batch;
    uint32_t size;         /* of its bytes */
    uint64_t first_record; /* its number in the stream */
};

CHECKED int census_count(struct counter *counter, const struct counted_batch *batch,
                         struct error *error);
CHECKED int census_overlaps(struct counter *counter, struct error *error);
CHECKED int census_place(struct counter *counter, struct error *error);
CHECKED int census_join(struct counter *counter, struct error *error);
CHECKED int census_sweep(struct counter *counter, struct error *error);

/* Of a finished census. Past DENSE_CYCLES it needs COUNT_LONG_CYCLES. */
uint64_t census_at_cycle(const struct census *census, uint32_t row, uint64_t cycle);

#endif
