/* Stretches of an indexed FASTA file, plain or bgzipped, read by many threads at once. htslib
 * builds the index, but its own reader needs a copy of it for each thread and takes a call per
 * base. */
#ifndef BAMSIFT_IO_FASTA_H
#define BAMSIFT_IO_FASTA_H

#include <stdint.h>

#include "base/team.h"

/* A line of the .fai file. */
struct fasta_entry {
    char *name;
    uint64_t length, offset, line_bases, line_size;
};

struct fasta {
    const char *path;
    struct fasta_entry *entries;
    int n_entries, n_readers;
    struct BGZF **readers; /* for each member of the team */
};

/* Builds the index if there is none. Call fasta_close whatever this returns. */
CHECKED int fasta_open(struct fasta *fasta, const char *path, const struct team *team,
                       struct error *error);
void fasta_close(struct fasta *fasta);

/* Writes bases [first, end) of a sequence as 4-bit codes. */
CHECKED int fasta_pack(struct fasta *fasta, const struct fasta_entry *entry, uint64_t first,
                       uint64_t end, uint8_t *packed, struct error *error);

#endif
