/* stats -S: a census for each value of a tag, on the CPU. */
#ifndef BAMSIFT_CENSUS_SPLIT_H
#define BAMSIFT_CENSUS_SPLIT_H

#include "census/census.h"

enum { MOST_SPLIT_VALUES = 4096 };

struct split_part {
    struct census *census;
    struct counter *counter;
    struct device device;
    uint32_t *offsets; /* of its records in the current batch */
    size_t count, capacity;
};

struct split {
    struct census_setting setting;
    struct work model;
    const char *tag;
    struct split_part *parts[MOST_SPLIT_VALUES];
    char *values[MOST_SPLIT_VALUES];
    size_t n_parts;
    struct name_set index;
};

/* Takes batches in input order, in host memory. */
CHECKED int split_count(struct split *split, const struct counted_batch *batch,
                        struct error *error);
void split_free(struct split *split);

#endif
