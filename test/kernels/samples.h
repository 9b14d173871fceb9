/* Bytes for the DEFLATE kernels: made up to be awkward, or taken from a BAM file. */
#ifndef BAMSIFT_TEST_SAMPLES_H
#define BAMSIFT_TEST_SAMPLES_H

#include "trial.h"

enum texture { NOISY, CONSTANT, RUNS, FEW_LETTERS, SKEWED, ECHOES, PATCHWORK, N_TEXTURES };

void fill_sample(struct trial *trial, uint8_t *bytes, uint32_t size, enum texture texture);

/* Whether zlib finds a whole raw stream of exactly `size` bytes. `unread` may be NULL. */
bool zlib_inflates(const uint8_t *stream, uint32_t stream_size, uint8_t *plain, uint32_t size,
                   uint32_t *unread);

/* In host memory. */
struct block_set {
    uint8_t *packed, *plain;
    struct block *blocks;
    uint32_t count, packed_size, plain_size;
};

/* Two launches: a full batch, and four of them. */
enum { FEW_TIMED_BLOCKS = 2048, MANY_TIMED_BLOCKS = 8192 };

/* The first blocks of the trial's BAM file, repeated if it is short. False if none was named. */
bool read_bam_blocks(struct trial *trial, uint32_t count, struct block_set *set);

#endif
