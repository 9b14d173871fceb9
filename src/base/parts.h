/* Bytes made in parallel: part i follows part i - 1. The memory is kept for the next use. */
#ifndef BAMSIFT_BASE_PARTS_H
#define BAMSIFT_BASE_PARTS_H

#include <htslib/kstring.h>

#include "base/team.h"

struct parts {
    kstring_t *part;
    size_t count, capacity;
};

/* Appends what items [first, end) give. */
typedef int part_maker(void *context, size_t first, size_t end, kstring_t *out, struct error *);

/* Deals `n_items` out in runs of `run`. */
CHECKED int parts_make(struct parts *parts, struct team *team, size_t n_items, size_t run,
                       part_maker *make, void *context, struct error *error);
size_t parts_size(const struct parts *parts);
void parts_free(struct parts *parts);

#endif
