/* Totals for each contig. There may be a million, so slots share them, each through a small cache.
 */
#ifndef BAMSIFT_CENSUS_CONTIGS_H
#define BAMSIFT_CENSUS_CONTIGS_H

#include <pthread.h>

#include "census/placed.h"

struct contig_totals {
    uint64_t mapped, unmapped;
    uint64_t before_first, through_last; /* records of the stream; the first is inverted */
    /* Of the records that coverage selects. */
    uint64_t selected, piled, mapq_sum, quality_sum, n_qualities, covered, depth_sum;
};

enum { CACHED_CONTIGS = 64 };

struct contig_cache {
    struct contig_totals *shared; /* indexed from -1 */
    pthread_mutex_t *lock;
    int32_t ids[CACHED_CONTIGS];
    struct contig_totals totals[CACHED_CONTIGS];
};

struct contig_totals *cached_contig(struct contig_cache *cache, int32_t contig);
void flush_contigs(struct contig_cache *cache);

/* Qualities are left to the depth sweep if `qualities` is false. */
void count_contigs(struct contig_cache *cache, const struct placed_batch *batch,
                   uint64_t first_record, bool qualities);

/* Whether no other contig's records came between its own, if they were counted one by one. */
bool contig_is_unbroken(const struct contig_totals *totals);

#endif
