/* The counts of records that an index keeps for idxstats. htslib has no call that sets them. */
#ifndef BAMSIFT_IO_INDEX_COUNTS_H
#define BAMSIFT_IO_INDEX_COUNTS_H

#include <stdint.h>

#include "base/error.h"

struct record_counts {
    uint64_t mapped, unmapped;
};

/* Rewrites a BAI or CSI file that htslib has just saved. `added` is for the records on no contig,
 * and then for each contig. A failure's cause is htslib's. */
CHECKED int add_index_counts(const char *path, const struct record_counts *added);

#endif
