/* One FASTQ record as an unaligned BAM record. */
#ifndef BAMSIFT_FASTQ_PACK_H
#define BAMSIFT_FASTQ_PACK_H

#include <htslib/kstring.h>
#include <htslib/sam.h>

#include "fastq/frame.h"

struct packing {
    bool phred64;
    bool keeps_text;     /* in TAG_TEXT, to be written again */
    bool keeps_comments; /* as tags */
    bool for_htslib;     /* so that a long name cannot go in TAG_LONG_NAME */
    sam_hdr_t *header;
};

struct read {
    const char *text;
    const struct frame *frame;
    const char *name;
    uint32_t name_length, flag;
    uint32_t comment; /* where in the title the name and its /1 or /2 end */
};

/* A name is the title's first word, less a final /1 or /2, which sets the flag. */
struct read name_read(const char *text, const struct frame *frame);
/* Sets the flags of two reads as a pair's. False if their names differ. */
bool name_mates(struct read mates[2]);

/* Packing writes up to BUFFER_PADDING bytes more. */
uint64_t most_packed_size(const struct packing *packing, const struct frame *frame);

/* What one thread reuses from record to record. */
struct packer {
    const struct packing *packing;
    kstring_t scratch;
    bam1_t *parsed;
};

/* Moves `to` past the record. The error says what is wrong with it. */
CHECKED int pack_read(struct packer *packer, const struct read *read, uint8_t **to,
                      struct error *error);
void packer_free(struct packer *packer);

/* comments.c: moves `to` past the tags, which take at most COMMENT_GROWTH times the room. */
enum { COMMENT_GROWTH = 2, COMMENT_EXTRA = 8 };
CHECKED int pack_comment(struct packer *packer, const char *comment, uint32_t size, uint8_t **to,
                         struct error *error);

#endif
