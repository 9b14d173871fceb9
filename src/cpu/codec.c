/* BGZF blocks through libdeflate. The CRC is ISA-L's: libdeflate 1.14's takes three times as long.
 */
#include <isa-l/crc.h>
#include <libdeflate.h>
#include <pthread.h>

#include "cpu/queue.h"

void cpu_inflate(struct queue *queue, const uint8_t *packed, const struct block *blocks,
                 uint32_t count, uint8_t *plain, uint8_t *faults)
{
    if (!queue->inflater)
        queue->inflater = libdeflate_alloc_decompressor();
    queue->out_of_memory |= !queue->inflater;
    for (uint32_t i = 0; i < count && !queue->out_of_memory; i++)
        faults[i] = (uint8_t)inflate_block(queue->inflater, packed, &blocks[i], plain);
}

void cpu_free_codecs(struct queue *queue)
{
    libdeflate_free_decompressor(queue->inflater);
}

/* Compressors are large, so they belong to threads and not to queues. */
struct deflaters {
    struct libdeflate_compressor *of_level[10];
};

static pthread_key_t deflaters_key;

static void free_deflaters(void *own)
{
    struct deflaters *deflaters = own;
    for (size_t i = 0; i < COUNT_OF(deflaters->of_level); i++)
        libdeflate_free_compressor(deflaters->of_level[i]);
}

static void make_deflaters_key(void)
{
    pthread_key_create(&deflaters_key, free_deflaters);
}

static struct libdeflate_compressor *own_deflater(int level)
{
    /* As htslib maps them, so that sizes equal samtools'. */
    static const int libdeflate_levels[] = {0, 1, 2, 3, 5, 6, 7, 8, 10, 12};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local struct deflaters own;
    if (!own.of_level[level]) {
        pthread_once(&once, make_deflaters_key);
        pthread_setspecific(deflaters_key, &own);
        own.of_level[level] = libdeflate_alloc_compressor(libdeflate_levels[level]);
    }
    return own.of_level[level];
}

struct deflation {
    int level;
    const uint8_t *plain;
    const uint32_t *cuts;
    uint8_t *packed;
    uint32_t *sizes;
};

static uint32_t encode_block(struct libdeflate_compressor *deflater, const uint8_t *plain,
                             uint32_t size, uint8_t *block)
{
    uint8_t *stream = block + BLOCK_HEADER_SIZE;
    size_t room = BLOCK_MAX_SIZE - BLOCK_HEADER_SIZE - BLOCK_FOOTER_SIZE;
    size_t length = deflater ? libdeflate_deflate_compress(deflater, plain, size, stream, room) : 0;
    if (length == 0) {
        stream[0] = 1; /* the final DEFLATE block, stored */
        store_u16(stream + 1, size);
        store_u16(stream + 3, ~size);
        memcpy(stream + BLOCK_STORED_EXTRA, plain, size);
        length = BLOCK_STORED_EXTRA + size;
    }
    uint32_t block_size = BLOCK_HEADER_SIZE + (uint32_t)length + BLOCK_FOOTER_SIZE;
    memcpy(block, BLOCK_EOF, BLOCK_HEADER_SIZE);
    store_u16(block + BLOCK_HEADER_SIZE - 2, block_size - 1);
    store_u32(stream + length, crc32_gzip_refl(0, plain, size));
    store_u32(stream + length + 4, size);
    return block_size;
}

static int compress_block(void *context, size_t index, struct error *error)
{
    const struct deflation *job = context;
    struct libdeflate_compressor *deflater = own_deflater(job->level);
    if (!deflater)
        return fail_memory(error);
    job->sizes[index] =
        encode_block(deflater, job->plain + job->cuts[index],
                     job->cuts[index + 1] - job->cuts[index], job->packed + index * BLOCK_MAX_SIZE);
    return 0;
}

void cpu_deflate(struct queue *queue, const uint8_t *plain, const uint32_t *cuts, uint32_t count,
                 int level, uint8_t *packed, uint32_t *ends)
{
    struct deflation job = {level, plain, cuts, packed, ends};
    struct error error;
    if (level > 0 && !queue->out_of_memory)
        queue->out_of_memory = team_try(queue->team, count, compress_block, &job, &error) < 0;
    for (uint32_t i = 0, end = 0; i < count && !queue->out_of_memory; end = ends[i++]) {
        if (level > 0)
            memmove(packed + end, packed + (size_t)i * BLOCK_MAX_SIZE, ends[i]);
        else
            ends[i] = encode_block(NULL, plain + cuts[i], cuts[i + 1] - cuts[i], packed + end);
        ends[i] += end;
    }
}
