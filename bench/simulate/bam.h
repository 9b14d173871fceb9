/* The BAM encoding of the header and of records, with the tags that bwa writes. */
#ifndef SIMULATE_BAM_H
#define SIMULATE_BAM_H

#include "read.h"

#include <htslib/kstring.h>

/* One thread's working space. */
struct bam_encoder {
    const struct simulation *simulation;
    struct read read, mate;
};

void append_header(const struct simulation *simulation, kstring_t *out);

void append_record(struct bam_encoder *encoder, const struct fragment *fragment, int read_index,
                   enum part part, kstring_t *out);

#endif
