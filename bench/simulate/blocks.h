/* BGZF compression, with blocks cut where htslib cuts them. */
#ifndef SIMULATE_BLOCKS_H
#define SIMULATE_BLOCKS_H

#include <htslib/kstring.h>
#include <libdeflate.h>

/* Takes a level from 0 to 9, as samtools does. */
struct libdeflate_compressor *new_compressor(int level);

void compress_bytes(struct libdeflate_compressor *compressor, const char *bytes, size_t size,
                    kstring_t *out);

/* Only a record that is larger than a block spans blocks. */
void compress_records(struct libdeflate_compressor *compressor, const kstring_t *records,
                      kstring_t *out);

void append_end_marker(kstring_t *out);

#endif
