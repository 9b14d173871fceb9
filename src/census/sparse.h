/* Counts under 64-bit keys, for histograms with no bound on their values. */
#ifndef BAMSIFT_CENSUS_SPARSE_H
#define BAMSIFT_CENSUS_SPARSE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct sparse;

struct keyed_count {
    uint64_t key, count;
};

struct count_list {
    struct keyed_count *items;
    size_t count;
};

/* These two fail only for want of memory. `sparse` starts out NULL. */
CHECKED int sparse_add(struct sparse **sparse, uint64_t key, uint64_t count);
/* Ends the counting, and puts the keys in order. */
CHECKED int sparse_finish(struct sparse *sparse);
void sparse_free(struct sparse *sparse);

/* The counts with keys from `first` to `last`, after sparse_finish. */
struct count_list sparse_range(const struct sparse *sparse, uint64_t first, uint64_t last);

/* Sorts by key, and adds up the counts of equal keys. */
void count_list_settle(struct count_list *list);

#endif
