/* inflate, against zlib. */
#include <err.h>
#include <libdeflate.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "kernels.h"
#include "samples.h"

enum { STREAM_ROOM = BLOCK_MAX_SIZE - BLOCK_HEADER_SIZE - BLOCK_FOOTER_SIZE, MOST_PIECES = 8 };

enum damage { INTACT, WRONG_CRC, WRONG_SIZE, CUT, FLIPPED, FLIPPED_TABLES, GARBAGE, N_DAMAGES };

struct recipe_used {
    enum texture texture;
    enum damage damage;
    int pieces; /* 0 for libdeflate's stream */
};

/* Each piece has its own level and strategy, which mixes stored, fixed, dynamic and empty blocks.
 * Returns 0 if the stream does not fit. */
static uint32_t zlib_stream(struct trial *trial, const uint8_t *plain, uint32_t size, int pieces,
                            uint8_t *stream)
{
    static const int levels[] = {0, 1, 4, 6};
    static const int strategies[] = {Z_DEFAULT_STRATEGY, Z_DEFAULT_STRATEGY, Z_FIXED, Z_RLE,
                                     Z_HUFFMAN_ONLY};
    static const int flushes[] = {Z_BLOCK, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH};
    z_stream z = {.next_in = plain, .next_out = stream, .avail_out = STREAM_ROOM};
    int status = deflateInit2(&z, 1, Z_DEFLATED, -MAX_WBITS,
                              (int)random_extreme(trial, 1, MAX_MEM_LEVEL), Z_DEFAULT_STRATEGY);
    if (status != Z_OK)
        errx(EXIT_FAILURE, "out of memory");
    while (pieces-- && z.avail_out) {
        uint32_t left = size - (uint32_t)z.total_in;
        int level = levels[random_below(trial, COUNT_OF(levels))];
        deflateParams(&z, level, strategies[random_below(trial, COUNT_OF(strategies))]);
        z.avail_in = pieces ? random_extreme(trial, 0, left) : left;
        status = deflate(&z, pieces ? flushes[random_below(trial, COUNT_OF(flushes))] : Z_FINISH);
    }
    deflateEnd(&z);
    return status == Z_STREAM_END ? (uint32_t)z.total_out : 0;
}

/* Unlike zlib, it uses the farthest distances. */
static uint32_t libdeflate_stream(struct trial *trial, const uint8_t *plain, uint32_t size,
                                  uint8_t *stream)
{
    struct libdeflate_compressor *deflater =
        libdeflate_alloc_compressor((int)random_extreme(trial, 1, 7));
    if (!deflater)
        errx(EXIT_FAILURE, "out of memory");
    size_t length = libdeflate_deflate_compress(deflater, plain, size, stream, STREAM_ROOM);
    libdeflate_free_compressor(deflater);
    return (uint32_t)length;
}

static void inflict(struct trial *trial, enum damage damage, struct block *block, uint8_t *stream)
{
    uint32_t reach = MIN_OF(block->packed_size, damage == FLIPPED_TABLES ? 60 : STREAM_ROOM);
    if (damage == WRONG_CRC)
        block->crc ^= 1U << random_below(trial, 32);
    if (damage == WRONG_SIZE && one_in(trial, 2))
        block->plain_size -= random_extreme(trial, 0, block->plain_size);
    else if (damage == WRONG_SIZE)
        block->plain_size += random_extreme(trial, 0, BLOCK_MAX_SIZE - block->plain_size);
    if (damage == CUT)
        block->packed_size -= random_extreme(trial, 1, block->packed_size);
    if (damage == GARBAGE)
        fill_sample(trial, stream, reach, one_in(trial, 2) ? NOISY : CONSTANT);
    if (damage == FLIPPED || damage == FLIPPED_TABLES) {
        uint32_t bit = random_below(trial, 8 * (uint64_t)reach);
        stream[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}

static struct recipe_used add_block(struct trial *trial, struct block_set *set)
{
    struct recipe_used used = {.texture = (enum texture)random_below(trial, N_TEXTURES)};
    struct block *block = &set->blocks[set->count++];
    *block = (struct block){.packed_offset = set->packed_size + random_below(trial, 27),
                            .plain_offset = set->plain_size};
    uint8_t *stream = set->packed + block->packed_offset, *plain = set->plain + set->plain_size;
    while (block->packed_size == 0) {
        uint32_t size = block->plain_size = random_extreme(trial, 0, BLOCK_MAX_SIZE);
        fill_sample(trial, plain, size, used.texture);
        used.pieces = (int)random_extreme(trial, 0, MOST_PIECES);
        block->packed_size = used.pieces ? zlib_stream(trial, plain, size, used.pieces, stream)
                                         : libdeflate_stream(trial, plain, size, stream);
    }
    block->crc = (uint32_t)crc32(0, plain, block->plain_size);
    used.damage = one_in(trial, 2) ? INTACT : (enum damage)random_below(trial, N_DAMAGES);
    inflict(trial, used.damage, block, stream);
    /* A mutant that still decodes gets the checksum of what it now says. */
    if (used.damage >= FLIPPED &&
        zlib_inflates(stream, block->packed_size, plain, block->plain_size, NULL))
        block->crc = (uint32_t)crc32(0, plain, block->plain_size);
    set->packed_size = block->packed_offset + block->packed_size;
    set->plain_size += block->plain_size;
    return used;
}

static bool outcome_is_right(const struct block *block, const uint8_t *stream, const uint8_t *got,
                             uint8_t fault)
{
    static uint8_t wanted[BLOCK_MAX_SIZE];
    uint32_t size = block->plain_size, unread;
    bool valid = zlib_inflates(stream, block->packed_size, wanted, size, &unread);
    /* Decoders differ on odd streams. Refusing one is right, and so is the CPU's reading of it. */
    if (!valid || unread) {
        if (fault == BLOCK_BAD_STREAM || fault == BLOCK_BAD_CRC)
            return true;
        struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
        valid = inflater && libdeflate_deflate_decompress(inflater, stream, block->packed_size,
                                                          wanted, size, NULL) == LIBDEFLATE_SUCCESS;
        libdeflate_free_decompressor(inflater);
    }
    if (crc32(0, wanted, size) != block->crc)
        return valid && fault == BLOCK_BAD_CRC;
    return valid && fault == BLOCK_SOUND && memcmp(got, wanted, size) == 0;
}

struct launch {
    const uint8_t *packed;
    const struct block *blocks;
    uint32_t count;
    uint8_t *plain, *faults;
};

static struct launch prepare(struct trial *trial, const struct block_set *set)
{
    return (struct launch){upload(trial, set->packed, set->packed_size),
                           upload(trial, set->blocks, set->count * sizeof *set->blocks), set->count,
                           device_buffer(trial, set->plain_size), device_buffer(trial, set->count)};
}

static void run(struct trial *trial, const void *context)
{
    const struct launch *l = context;
    trial->backend->inflate(trial->queue, l->packed, l->blocks, l->count, l->plain, l->faults);
}

static void check_launch(struct trial *trial, uint32_t count)
{
    struct block_set set = {.packed = host_buffer(trial, (size_t)count * BLOCK_MAX_SIZE),
                            .plain = host_buffer(trial, (size_t)count * BLOCK_MAX_SIZE),
                            .blocks = host_buffer(trial, count * sizeof *set.blocks)};
    struct recipe_used *used = host_buffer(trial, count * sizeof *used);
    for (uint32_t i = 0; i < count; i++)
        used[i] = add_block(trial, &set);
    struct launch launch = prepare(trial, &set);
    run(trial, &launch);
    const uint8_t *plain = download(trial, launch.plain), *faults = download(trial, launch.faults);
    for (uint32_t i = 0; i < count; i++) {
        const struct block *block = &set.blocks[i];
        expect(trial,
               outcome_is_right(block, set.packed + block->packed_offset,
                                plain + block->plain_offset, faults[i]),
               "block %u of %u, %u bytes from %u, texture %d, pieces %d, damage %d: fault %d", i,
               count, block->plain_size, block->packed_size, used[i].texture, used[i].pieces,
               used[i].damage, faults[i]);
    }
    release_buffers(trial);
}

void check_inflate(struct trial *trial)
{
    for (uint32_t count = 0; count < 6; count++)
        check_launch(trial, count);
    check_launch(trial, trial->quick ? 100 : 1500);
}

/* Many small mutants of each of a few streams. */
static void check_mutants_of_streams(struct trial *trial, uint32_t count)
{
    enum { MUTANTS_A_STREAM = 50, LARGEST = 2000, ROOM = 2 * LARGEST + 200 };
    struct block_set set = {.packed = host_buffer(trial, (size_t)count * ROOM + STREAM_ROOM),
                            .plain = host_buffer(trial, (size_t)count * LARGEST),
                            .blocks = host_buffer(trial, count * sizeof *set.blocks)};
    uint8_t *original = host_buffer(trial, STREAM_ROOM), *text = host_buffer(trial, LARGEST);
    for (uint32_t size = 0, packed_size = 0; set.count < count; set.count++) {
        if (set.count % MUTANTS_A_STREAM == 0) {
            size = random_extreme(trial, 1, LARGEST);
            fill_sample(trial, text, size, (enum texture)random_below(trial, N_TEXTURES));
            packed_size = zlib_stream(trial, text, size, 1 + (int)random_below(trial, 3), original);
        }
        struct block *block = &set.blocks[set.count];
        uint8_t *stream = memcpy(set.packed + set.packed_size, original, packed_size),
                *plain = set.plain + set.plain_size;
        *block = (struct block){.packed_offset = set.packed_size,
                                .packed_size = packed_size,
                                .plain_offset = set.plain_size,
                                .plain_size = size};
        for (uint32_t i = random_extreme(trial, 1, 4); i > 0 && block->packed_size; i--)
            inflict(trial,
                    one_in(trial, 20)  ? CUT
                    : one_in(trial, 2) ? FLIPPED
                                       : FLIPPED_TABLES,
                    block, stream);
        block->crc = (uint32_t)crc32(
            0, zlib_inflates(stream, block->packed_size, plain, size, NULL) ? plain : text, size);
        set.packed_size += packed_size;
        set.plain_size += size;
    }
    struct launch launch = prepare(trial, &set);
    run(trial, &launch);
    const uint8_t *plain = download(trial, launch.plain), *faults = download(trial, launch.faults);
    for (const struct block *block = set.blocks; block < set.blocks + count; block++)
        expect(trial,
               outcome_is_right(block, set.packed + block->packed_offset,
                                plain + block->plain_offset, faults[block - set.blocks]),
               "mutant %td: fault %d", block - set.blocks, faults[block - set.blocks]);
    release_buffers(trial);
}

void check_mutant_blocks(struct trial *trial)
{
    check_mutants_of_streams(trial, trial->quick ? FEW_MUTANTS : MANY_MUTANTS);
}

void time_inflate(struct trial *trial)
{
    struct block_set set;
    for (uint32_t count = FEW_TIMED_BLOCKS;
         count <= MANY_TIMED_BLOCKS && read_bam_blocks(trial, count, &set); count *= 4) {
        struct launch launch = prepare(trial, &set);
        double seconds = best_seconds(trial, run, &launch);
        const uint8_t *faults = download(trial, launch.faults);
        expect(trial, memcmp(download(trial, launch.plain), set.plain, set.plain_size) == 0,
               "the bytes differ from libdeflate's");
        for (uint32_t i = 0; i < set.count; i++)
            expect(trial, faults[i] == BLOCK_SOUND, "block %u: fault %d", i, faults[i]);
        report(trial, "%5u blocks: %8.2f GB/s", set.count, set.plain_size / seconds / 1e9);
        release_buffers(trial);
    }
}
