/* A BAI or CSI index of a BAM file, built as its blocks go by. */
#ifndef BAMSIFT_IO_INDEX_H
#define BAMSIFT_IO_INDEX_H

#include "io/output.h"
#include "stage/work.h"

enum index_format { INDEX_CSI, INDEX_BAI, INDEX_BAI_IF_IT_FITS };

/* The smallest bins span 2^INDEX_SHIFT bases. */
enum { INDEX_SHIFT = 14 };

/* For an index of the input. */
struct index_options {
    bool wanted;
    const char *path; /* NULL for the usual one */
    enum index_format format;
    int shift;
};

/* Records, and the blocks that come next in the file. Block i holds the batch's bytes
 * [cuts[i], cuts[i + 1]) and ends ends[i] bytes further into the file than the first begins. Bytes
 * from cuts[n_blocks] on begin the block after. */
struct indexed_batch {
    const struct index_entry *entries;
    const uint32_t *offsets, *cuts, *ends;
    uint32_t n_records, n_blocks;
};

struct index;

/* Settles on BAI or CSI. Fails if BAI is demanded and a contig is too long for it. */
CHECKED int index_choose_format(const sam_hdr_t *header, enum index_format *format,
                                struct error *error);
/* `address` is where the first batch's blocks will be written, or 0 for a file that is being read.
 * NULL for want of memory. */
struct index *index_new(const sam_hdr_t *header, enum index_format format, int shift,
                        uint64_t address);
CHECKED int index_add(struct index *index, const struct indexed_batch *batch, struct error *error);
/* For a file that is being read: the virtual offset of its first record, and then of each one's
 * end. */
CHECKED int index_reach(struct index *index, uint64_t offset, struct error *error);
CHECKED int index_push(struct index *index, const struct index_entry *entry, uint64_t end,
                       struct error *error);
CHECKED int index_save(struct index *index, struct output *output, struct error *error);
void index_free(struct index *index);

/* Without a `path`, it is named after the file that it indexes. */
CHECKED int index_open_output(struct outputs *outputs, const char *path, const char *indexed,
                              enum htsExactFormat indexed_format, enum index_format format,
                              struct output **output, struct error *error);
/* For CRAM and compressed SAM. A `shift` of 0 asks for BAI. */
CHECKED int index_with_htslib(const char *path, int shift, int threads, struct output *output,
                              struct error *error);

#endif
