/* CRAM's index. htslib's queries of it are not used, because before 1.23 they can lose reads. */
#ifndef BAMSIFT_IO_CRAI_H
#define BAMSIFT_IO_CRAI_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* A slice's reads of one contig. */
struct crai_entry {
    int32_t contig;           /* -1 for unplaced reads */
    int64_t start, end;       /* no read lies outside, but they may be wider than the reads */
    int64_t container, slice; /* offsets in the file, and in the container's body */
};

/* In the file's order. */
struct crai {
    struct crai_entry *entries;
    size_t count, capacity;
};

/* The caller frees the entries, also after a failure. */
CHECKED int crai_read(const char *path, struct crai *index, struct error *error);

#endif
