/* Inside the source: a file's records one by one, for what has to pick or merge them on the host.
 * Decoding is still shared among the threads. */
#ifndef BAMSIFT_IO_SOURCE_READER_H
#define BAMSIFT_IO_SOURCE_READER_H

#include "io/source_bytes.h"

struct reader {
    struct source *source;
    struct copies *copies; /* which are made before `plain` changes */
    struct chunk chunk;
    struct parts parsed;
    uint8_t *faults;
    kstring_t plain;
    size_t next;           /* in `plain`, where the next record begins */
    uint32_t largest_goal; /* the chunk's goal grows, so that a short read stays cheap */
    uint64_t n_refills, n_read;
};

/* `n_sharing` readers take no more memory together than one alone. */
CHECKED int reader_open(struct reader *reader, struct source *source, int n_sharing,
                        struct copies *copies, struct error *error);
void reader_close(struct reader *reader);

/* Goes on at one virtual offset of a local BAM file, and ends with the block that holds another. */
CHECKED int reader_seek(struct reader *reader, uint64_t from, uint64_t until, struct error *error);

/* The record lasts until the next call, or for `copies`, and is NULL at the end. Its fields fit. */
CHECKED int reader_next(struct reader *reader, const uint8_t **record, struct error *error);

#endif
