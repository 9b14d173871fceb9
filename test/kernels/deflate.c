/* deflate: whatever it writes, zlib and libdeflate must read back. */
#include <err.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <zlib.h>

#include "kernels.h"
#include "samples.h"

enum { FRAME_SIZE = BLOCK_HEADER_SIZE + BLOCK_FOOTER_SIZE, SAMTOOLS_LEVEL = 7, SIZED_STRIDE = 16 };

static const int levels[] = {0, 1, GPU_HIGHEST_LEVEL};

struct launch {
    const uint8_t *plain;
    const uint32_t *cuts;
    uint32_t count;
    int level;
    uint8_t *packed;
    uint32_t *ends;
};

static struct launch prepare(struct trial *trial, const uint8_t *plain, const uint32_t *cuts,
                             uint32_t count)
{
    return (struct launch){.plain = upload(trial, plain, cuts[count]),
                           .cuts = upload(trial, cuts, (count + 1) * sizeof *cuts),
                           .count = count,
                           .packed = device_buffer(trial, (size_t)count * BLOCK_MAX_SIZE),
                           .ends = device_buffer(trial, count * sizeof(uint32_t))};
}

static void run(struct trial *trial, const void *context)
{
    const struct launch *l = context;
    trial->backend->deflate(trial->queue, l->plain, l->cuts, l->count, l->level, l->packed,
                            l->ends);
}

/* What is wrong with a block, or NULL. */
static const char *find_flaw(const uint8_t *block, uint32_t block_size, const uint8_t *plain,
                             uint32_t size)
{
    static uint8_t decoded[BLOCK_MAX_SIZE];
    if (block_size <= FRAME_SIZE || block_size > BLOCK_MAX_SIZE)
        return "impossible size";
    if (memcmp(block, BLOCK_EOF, BLOCK_HEADER_SIZE - 2) != 0 ||
        load_u16(block + BLOCK_HEADER_SIZE - 2) != block_size - 1)
        return "wrong header";
    if (load_u32(block + block_size - 8) != crc32(0, plain, size) ||
        load_u32(block + block_size - 4) != size)
        return "wrong footer";
    const uint8_t *stream = block + BLOCK_HEADER_SIZE;
    uint32_t unread, stream_size = block_size - FRAME_SIZE;
    if (!zlib_inflates(stream, stream_size, decoded, size, &unread) || unread ||
        memcmp(decoded, plain, size) != 0)
        return "zlib does not read it back";
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool read = inflater && libdeflate_deflate_decompress(inflater, stream, stream_size, decoded,
                                                          size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return read && memcmp(decoded, plain, size) == 0 ? NULL : "libdeflate does not read it back";
}

static const char *find_size_flaw(uint32_t block_size, uint32_t size, int level,
                                  enum texture texture)
{
    if (level == 0)
        return block_size == size + BLOCK_STORED_EXTRA + FRAME_SIZE ? NULL : "not stored";
    bool easy = size >= 10000 && (texture == CONSTANT || texture == FEW_LETTERS);
    return easy && block_size > size / 10 * 9 ? "not compressed" : NULL;
}

static void check_launch(struct trial *trial, uint32_t count, int level)
{
    uint8_t *plain = host_buffer(trial, (size_t)(count + 1) * BLOCK_MAX_SIZE);
    uint32_t *cuts = host_buffer(trial, (count + 1) * sizeof *cuts);
    enum texture *textures = host_buffer(trial, count * sizeof *textures);
    cuts[0] = random_extreme(trial, 0, OUTPUT_LEAD);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = random_extreme(trial, 1, BLOCK_WRITE_SIZE);
        textures[i] = (enum texture)random_below(trial, N_TEXTURES);
        fill_sample(trial, plain + cuts[i], size, textures[i]);
        cuts[i + 1] = cuts[i] + size;
    }
    struct launch launch = prepare(trial, plain, cuts, count);
    launch.level = level;
    run(trial, &launch);
    const uint8_t *packed = download(trial, launch.packed);
    const uint32_t *ends = download(trial, launch.ends);
    /* The second run finds the first one's bytes in its output and scratch. */
    run(trial, &launch);
    const uint8_t *again = download(trial, launch.packed);
    for (uint32_t i = 0, start = 0; i < count; start = ends[i++]) {
        uint32_t size = cuts[i + 1] - cuts[i], block_size = ends[i] - start;
        const char *flaw = find_flaw(packed + start, block_size, plain + cuts[i], size);
        flaw = flaw ? flaw : find_size_flaw(block_size, size, level, textures[i]);
        if (!flaw && memcmp(packed + start, again + start, block_size) != 0)
            flaw = "a second run differs";
        expect(trial, !flaw, "block %u of %u, level %d, %u bytes to %u, texture %d: %s", i, count,
               level, size, block_size, textures[i], flaw);
        if (block_size > BLOCK_MAX_SIZE)
            break;
    }
    release_buffers(trial);
}

void check_deflate(struct trial *trial)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        check_launch(trial, 1, levels[i]);
        check_launch(trial, 3, levels[i]);
        check_launch(trial, trial->quick ? 24 : 400, levels[i]);
    }
}

/* Verifies a sample of the blocks, and returns their size over that of samtools' encoder. */
static double relative_size(struct trial *trial, const struct launch *launch, const uint8_t *plain,
                            const uint32_t *cuts)
{
    static uint8_t stream[2 * BLOCK_MAX_SIZE];
    const uint8_t *packed = download(trial, launch->packed);
    const uint32_t *ends = download(trial, launch->ends);
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(SAMTOOLS_LEVEL);
    uint64_t ours = 0, theirs = 0;
    if (!deflater)
        errx(EXIT_FAILURE, "out of memory");
    for (uint32_t i = 1; i < launch->count; i += SIZED_STRIDE) {
        uint32_t size = cuts[i + 1] - cuts[i], block_size = ends[i] - ends[i - 1];
        const char *flaw = find_flaw(packed + ends[i - 1], block_size, plain + cuts[i], size);
        expect(trial, !flaw, "block %u, level %d: %s", i, launch->level, flaw);
        ours += block_size;
        theirs += FRAME_SIZE + libdeflate_deflate_compress(deflater, plain + cuts[i], size, stream,
                                                           sizeof stream);
    }
    libdeflate_free_compressor(deflater);
    return (double)ours / (double)theirs;
}

void time_deflate(struct trial *trial)
{
    /* A larger launch tells nothing new about a CPU, and takes it long. */
    uint32_t most = trial->backend->on_host ? FEW_TIMED_BLOCKS : MANY_TIMED_BLOCKS;
    struct block_set set;
    for (uint32_t count = FEW_TIMED_BLOCKS; count <= most && read_bam_blocks(trial, count, &set);
         count *= 4) {
        uint32_t *cuts = host_buffer(trial, (set.count + 1) * sizeof *cuts);
        for (uint32_t i = 0; i < set.count; i++)
            cuts[i + 1] = cuts[i] + set.blocks[i].plain_size;
        struct launch launch = prepare(trial, set.plain, cuts, set.count);
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            launch.level = levels[i];
            double seconds = best_seconds(trial, run, &launch);
            report(trial, "%5u blocks: %8.2f GB/s at level %d, %.3f of libdeflate %d's size",
                   set.count, set.plain_size / seconds / 1e9, launch.level,
                   relative_size(trial, &launch, set.plain, cuts), SAMTOOLS_LEVEL);
        }
        release_buffers(trial);
    }
}
