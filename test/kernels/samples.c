#include "samples.h"

#include <err.h>
#include <libdeflate.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { LONGEST_MATCH = 258, FARTHEST_MATCH = 32768 };

/* Copies of earlier bytes, up to and just past the limits of a match. */
static void fill_echoes(struct trial *trial, uint8_t *bytes, uint32_t size, uint32_t farthest)
{
    for (uint32_t at = 0; at < size;) {
        for (uint32_t fresh = random_extreme(trial, 1, 20); fresh && at < size; fresh--)
            bytes[at++] = (uint8_t)random_bits(trial);
        uint32_t distance = random_extreme(trial, 1, MIN_OF(at, farthest));
        for (uint32_t left = random_extreme(trial, 2, LONGEST_MATCH + 2); left && at < size;
             left--, at++)
            bytes[at] = bytes[at - distance];
    }
}

static void fill_plain_texture(struct trial *trial, uint8_t *bytes, uint32_t size,
                               enum texture texture)
{
    uint32_t base = random_below(trial, 256), letters = random_extreme(trial, 2, 40);
    if (texture == RUNS || texture == ECHOES) {
        fill_echoes(trial, bytes, size, texture == RUNS ? 4 : FARTHEST_MATCH + 1);
        return;
    }
    for (uint32_t i = 0; i < size; i++) {
        uint64_t bits = random_bits(trial);
        /* Halving frequencies ask for longer codes than DEFLATE allows. */
        uint64_t skewed = 8 * (uint64_t)trailing_zeros(bits | 1U << 30) + (bits >> 61);
        bytes[i] = (uint8_t)(base + (texture == NOISY         ? bits
                                     : texture == FEW_LETTERS ? bits % letters
                                     : texture == SKEWED      ? skewed
                                                              : 0));
    }
}

void fill_sample(struct trial *trial, uint8_t *bytes, uint32_t size, enum texture texture)
{
    bool patched = texture == PATCHWORK;
    for (uint32_t at = 0, length; at < size; at += length) {
        length = patched ? random_extreme(trial, 1, MIN_OF(size - at, 20000)) : size;
        fill_plain_texture(trial, bytes + at, length,
                           patched ? (enum texture)random_below(trial, PATCHWORK) : texture);
    }
}

bool zlib_inflates(const uint8_t *stream, uint32_t stream_size, uint8_t *plain, uint32_t size,
                   uint32_t *unread)
{
    z_stream z = {.next_in = stream, .avail_in = stream_size, .next_out = plain, .avail_out = size};
    if (inflateInit2(&z, -MAX_WBITS) != Z_OK)
        errx(EXIT_FAILURE, "out of memory");
    bool whole = inflate(&z, Z_FINISH) == Z_STREAM_END && z.avail_out == 0;
    if (unread)
        *unread = z.avail_in;
    inflateEnd(&z);
    return whole;
}

/* Appends the file's next block, unless it is empty or larger than bamsift would write. */
static bool append_block(FILE *file, const char *path, struct block_set *set)
{
    uint8_t *start = set->packed + set->packed_size;
    if (fread(start, BLOCK_HEADER_SIZE, 1, file) != 1)
        return false;
    uint32_t size = load_u16(start + BLOCK_HEADER_SIZE - 2) + 1;
    if (memcmp(start, BLOCK_EOF, 4) != 0 || memcmp(start + 10, &BLOCK_EOF[10], 6) != 0 ||
        size < BLOCK_HEADER_SIZE + BLOCK_FOOTER_SIZE ||
        fread(start + BLOCK_HEADER_SIZE, size - BLOCK_HEADER_SIZE, 1, file) != 1)
        errx(EXIT_FAILURE, "%s: not plain BGZF", path);
    struct block block = {.packed_offset = set->packed_size + BLOCK_HEADER_SIZE,
                          .packed_size = size - BLOCK_HEADER_SIZE - BLOCK_FOOTER_SIZE,
                          .plain_offset = set->plain_size,
                          .plain_size = load_u32(start + size - 4),
                          .crc = load_u32(start + size - 8)};
    if (block.plain_size > 0 && block.plain_size <= BLOCK_WRITE_SIZE) {
        set->blocks[set->count++] = block;
        set->packed_size += size;
        set->plain_size += block.plain_size;
    }
    return true;
}

static void inflate_blocks(const char *path, struct block_set *set)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    for (const struct block *block = set->blocks; block < set->blocks + set->count; block++)
        if (!inflater || libdeflate_deflate_decompress(
                             inflater, set->packed + block->packed_offset, block->packed_size,
                             set->plain + block->plain_offset, block->plain_size, NULL))
            errx(EXIT_FAILURE, "%s: a block does not inflate", path);
    libdeflate_free_decompressor(inflater);
}

bool read_bam_blocks(struct trial *trial, uint32_t count, struct block_set *set)
{
    if (!trial->bam) {
        report(trial, "skipped: name a file with --bam");
        return false;
    }
    FILE *file = fopen(trial->bam, "rb");
    if (!file)
        err(EXIT_FAILURE, "%s", trial->bam);
    count = trial->quick ? count / 128 : count;
    *set = (struct block_set){.packed = host_buffer(trial, (size_t)count * BLOCK_MAX_SIZE),
                              .plain = host_buffer(trial, (size_t)count * BLOCK_MAX_SIZE),
                              .blocks = host_buffer(trial, count * sizeof *set->blocks)};
    while (set->count < count)
        if (!append_block(file, trial->bam, set) && (!set->count || fseek(file, 0, SEEK_SET)))
            errx(EXIT_FAILURE, "%s: too few blocks", trial->bam);
    fclose(file);
    inflate_blocks(trial->bam, set);
    return true;
}
