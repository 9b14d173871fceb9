/* The header's contigs with their bases, which are loaded piece by piece as they are needed. */
#ifndef BAMSIFT_IO_REFERENCE_H
#define BAMSIFT_IO_REFERENCE_H

#include <htslib/sam.h>

#include "base/team.h"
#include "record/bases.h"

struct reference;

/* Without a `path` there are contigs but no bases. Call reference_close whatever this returns. */
CHECKED int reference_open(const char *path, sam_hdr_t *header, bool ignore_length,
                           struct team *team, struct reference **reference, struct error *error);
void reference_close(struct reference *reference);

const struct genome *reference_genome(const struct reference *reference);
/* The genome's bases take this many times GENOME_PIECE / 2 bytes. */
uint32_t reference_n_pieces(const struct reference *reference);

/* Any number of threads at a time. */
CHECKED int reference_load(struct reference *reference, const uint32_t *pieces, size_t count,
                           struct error *error);

/* Whether they differ at most in case, and in a leading "chr". */
bool contig_names_alike(const char *one, const char *other);
/* The FASTA's name for a contig that it has only with or without "chr", or NULL. */
const char *reference_near_name(const struct reference *reference, const char *name);

#endif
