/* The output is cut into chunks of records, each of which can be made without the others. */
#ifndef SIMULATE_CHUNK_H
#define SIMULATE_CHUNK_H

#include "bam.h"

int64_t count_chunks(const struct options *options);

/* Appends the chunk's records, uncompressed. */
void append_chunk(struct bam_encoder *encoder, int64_t chunk, kstring_t *out);

#endif
