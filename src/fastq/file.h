/* One FASTQ file, plain or gzipped, as a series of segments of text. What has to be done in order
 * is kept apart from what threads can do side by side. */
#ifndef BAMSIFT_FASTQ_FILE_H
#define BAMSIFT_FASTQ_FILE_H

#include <htslib/hfile.h>
#include <htslib/kstring.h>

#include "fastq/frame.h"

struct segment {
    enum { HELD_AS_TEXT, HELD_AS_BLOCKS, HELD_IN_FILE } held;
    kstring_t text, blocks;
    uint64_t offset;    /* in the file, if that is where it is held */
    bool last;          /* of its file */
    const char *damage; /* that cuts its text short, or NULL */
    struct libdeflate_decompressor *inflater;

    uint32_t start; /* of its first record */
    struct frames frames;
    uint32_t n_dealt;
    _Atomic uint32_t n_users;
    struct segment *next;
};

struct fastq_file {
    const char *name;
    hFILE *stream;
    enum { CODING_PLAIN, CODING_BLOCKS, CODING_GZIP } coding;
    int descriptor;        /* of a regular file of plain text; else -1 */
    uint64_t size, offset; /* the size is UINT64_MAX for a pipe */
    bool ignore_missing_eof, lacks_eof_block, ended;

    kstring_t raw; /* read, and from `raw_start` on not yet used */
    size_t raw_start;
    bool drained, inside_member;
    struct inflate_state *gzip;
};

/* Whether a stream's first byte of text, past any white space, is an @. */
bool begins_as_fastq(hFILE *stream);

/* Takes over `stream`. Call fastq_file_close whatever this returns. */
CHECKED int fastq_file_open(struct fastq_file *file, const char *path, hFILE *stream,
                            bool ignore_missing_eof, struct error *error);
void fastq_file_close(struct fastq_file *file);

/* Takes about `wanted` bytes of text, in order, and sets the segment's size. */
CHECKED int read_segment(struct fastq_file *file, struct segment *segment, size_t wanted,
                         struct error *error);
/* Makes its text ready. Any number of threads at a time. */
CHECKED int load_segment(const struct fastq_file *file, struct segment *segment,
                         struct error *error);
void free_segment(struct segment *segment);

#endif
