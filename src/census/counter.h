/* Inside the census: what one slot counts into, and the batch that it holds. */
#ifndef BAMSIFT_CENSUS_COUNTER_H
#define BAMSIFT_CENSUS_COUNTER_H

#include "census/census.h"
#include "census/shared_bases.h"

/* A GPU's batch is too much for one thread, so the host takes it in slices. */
struct slice {
    struct placed_batch placed;
    struct order_watch stats_order;
    struct contig_cache contig_cache;
    struct depth_batch *depth;
    struct waiting_mates *waiting;
    struct device host;
};

enum { MOST_SLICES = 16 };

struct counter {
    struct census *census;
    struct counter *next;
    struct device *device;
    struct work work;
    struct buffer tally, groups, targets, error_weights, adapter_filter, barcodes[N_BARCODE_TAGS];

    struct counted_batch batch;
    struct buffer status_buffer, reads, placements_buffer, intervals_buffer, rare, mate_keys,
        records, offsets;
    /* In host memory. */
    struct census_status status;
    struct placed_batch placed;
    struct batch fetched; /* the records, where the host needs them */
    kstring_t unoverlapped;
    struct slice *slices[MOST_SLICES];
    size_t n_slices;
};

/* Points the work's tallies into one block, and returns its size. `block` may be NULL. */
size_t lay_out_tally(struct census_work *work, uint32_t wanted, uint64_t *block);
bool has_long_cycles(const struct counter *counter);
CHECKED int fetch_census_status(struct counter *counter, struct error *error);

/* slices.c */
CHECKED int cut_slices(struct counter *counter, struct error *error);
void free_slices(struct counter *counter);

/* barcodes.c */
CHECKED int settle_barcodes(struct counter *counter, struct error *error);
void count_batch_barcodes(struct counter *counter);
size_t barcode_table_size(struct barcode_shape shape);

/* gc_bins.c */
CHECKED int count_gc_bins(struct census *census, const struct placed_batch *placed);
CHECKED int finish_gc_bins(struct census *census, struct error *error);

/* overlaps.c */
struct overlaps *overlaps_new(void);
CHECKED int remove_overlaps(struct counter *counter, struct error *error);
uint64_t overlaps_removed(const struct overlaps *overlaps);
void overlaps_free(struct overlaps *overlaps);

#endif
