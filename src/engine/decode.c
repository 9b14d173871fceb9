/* From the source's bytes to a batch of records. */
#include <inttypes.h>

#include "engine/engine.h"

/* Staging memory is dear, and BAM seldom compresses less than this. */
enum { STAGED_SHARE = 4, SMALLEST_USUAL_BLOCK = 4096 };

int open_slot(struct slot *slot, struct error *error)
{
    const struct engine *engine = slot->engine;
    struct chunk *chunk = &slot->chunk;
    if (device_open(&slot->device, engine->backend, engine->team, error))
        return -1;
    uint64_t usual = engine->batch_size / (engine->backend->on_host ? 1 : STAGED_SHARE);
    chunk->capacity = (uint32_t)MIN_OF(usual, engine->input_size) + BLOCK_MAX_SIZE;
    chunk->goal =
        source_has_blocks(engine->source) ? engine->batch_size : (uint32_t)MAX_OF(usual, 1);
    chunk->most_blocks = engine->batch_size / SMALLEST_USUAL_BLOCK + 1;
    if (!source_fastq(engine->source))
        chunk->bytes = buffer_stage(&slot->device, &slot->packed, chunk->capacity);
    chunk->blocks =
        buffer_stage(&slot->device, &slot->blocks, chunk->most_blocks * sizeof(struct block));
    slot->work.pieces_asked =
        buffer_cleared(&slot->device, &slot->pieces_asked,
                       reference_n_pieces(engine->reference) * sizeof(uint32_t));
    return device_wait(&slot->device, error);
}

int read_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    if (source_read(slot->engine->source, &slot->chunk, error))
        return -1;
    slot->last = slot->chunk.last;
    return slot->last ? STEP_LAST : 0;
}

struct splicing {
    const struct parts *parts;
    uint8_t *to;
};

static void splice_part(void *context, size_t index)
{
    const struct splicing *job = context;
    const struct parts before = {job->parts->part, index};
    if (job->parts->part[index].l)
        memcpy(job->to + parts_size(&before), job->parts->part[index].s, job->parts->part[index].l);
}

/* A GPU takes ordinary memory slowly, and from one thread at a time. */
static void send_parsed(struct slot *slot, uint8_t *plain)
{
    struct device *device = &slot->device;
    struct splicing job = {&slot->parsed, plain};
    if (!device->backend->on_host)
        job.to = slot->chunk.bytes = buffer_stage(device, &slot->packed, slot->chunk.plain_size);
    if (job.to)
        team_for(slot->engine->team, slot->parsed.count, splice_part, &job);
    if (!device->backend->on_host)
        device_copy(device, plain, job.to, slot->chunk.plain_size);
}

int decode_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct chunk *chunk = &slot->chunk;
    if (chunk->kind == CHUNK_SAM && chunk_parse(chunk, &slot->parsed, error))
        return -1;
    uint8_t *plain = buffer_reserve(device, &slot->plain, chunk->plain_size), *faults = NULL;
    if (chunk->kind == CHUNK_BLOCKS) {
        const uint8_t *packed = buffer_send(device, &slot->packed, chunk->size);
        const struct block *blocks =
            buffer_send(device, &slot->blocks, chunk->n_blocks * sizeof *blocks);
        device->backend->inflate(device->queue, packed, blocks, chunk->n_blocks, plain,
                                 buffer_reserve(device, &slot->faults, chunk->most_blocks));
        faults = buffer_fetch(device, &slot->faults, chunk->n_blocks);
    } else if (chunk->kind == CHUNK_BAM) {
        device_copy(device, plain, chunk->bytes, chunk->size);
    } else {
        send_parsed(slot, plain);
    }
    slot->stream = (struct stream){plain, chunk->plain_size, slot->engine->genome.n_contigs};
    device->backend->prepare_split(device->queue, &slot->stream);
    buffer_reserve(device, &slot->offsets, (chunk->plain_size / AT_NAME + 2) * sizeof(uint32_t));
    if (device_wait(device, error) || (faults && chunk_check_blocks(chunk, faults, error)))
        return -1;
    device_copy(device, slot->head, plain, MIN_OF(sizeof slot->head, chunk->plain_size));
    return device_wait(device, error);
}

/* How much of the stream belongs to the record that the batch before left unfinished. */
static uint64_t bytes_owed(const struct slot *slot)
{
    const kstring_t *unfinished = &slot->engine->unfinished;
    uint8_t word[8];
    if (unfinished->l == 0)
        return 0;
    memcpy(mempcpy(word, unfinished->s, MIN_OF(unfinished->l, 4)), slot->head, 4);
    bool known = unfinished->l + slot->stream.size >= 4 && record_length_word_valid(load_u32(word));
    return known ? record_size(word) - unfinished->l : UINT64_MAX;
}

/* The finished record goes after the stream, where there is room for one of any size. */
static void finish_record(struct slot *slot, uint32_t owed)
{
    struct device *device = &slot->device;
    kstring_t *unfinished = &slot->engine->unfinished;
    uint32_t size = slot->stream.size;
    slot->input_size = size + (uint32_t)unfinished->l + owed;
    uint8_t *plain = buffer_grow(device, &slot->plain, slot->input_size, size);
    slot->stream.bytes = plain;
    device_copy(device, plain + size, unfinished->s, unfinished->l);
    device_copy(device, plain + size + unfinished->l, plain, owed);
    device_copy(device, slot->offsets.data, &slot->stream.size, sizeof size);
    unfinished->l = 0;
}

static int keep_unfinished(struct slot *slot, uint32_t from, struct error *error)
{
    struct engine *engine = slot->engine;
    kstring_t *unfinished = &engine->unfinished;
    uint32_t size = slot->stream.size - from;
    if (size) {
        if (ks_expand(unfinished, size) < 0)
            return fail_memory(error);
        device_copy(&slot->device, unfinished->s + unfinished->l, slot->stream.bytes + from, size);
        unfinished->l += size;
        if (device_wait(&slot->device, error))
            return -1;
    }
    uint64_t number = engine->n_records - slot->earlier_records + 1;
    uint32_t word = unfinished->l >= 4 ? load_u32((uint8_t *)unfinished->s) : AT_NAME;
    if (!record_length_word_valid(word))
        return fail(error, "%s: record %" PRIu64 ": its stated size of %" PRIu32 " bytes is %s",
                    source_name(slot->chunk.source), number, word,
                    word < AT_NAME ? "too small" : "past the limit of 128 MB");
    if (unfinished->l && slot->chunk.ends_file)
        return fail(error, "%s: record %" PRIu64 ": the input ends inside the record",
                    source_name(slot->chunk.source), number);
    return 0;
}

int split_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    uint32_t *offsets = slot->offsets.data;
    uint64_t owed = bytes_owed(slot);
    struct walk_end end = {0, 0};
    slot->input_size = slot->stream.size;
    if (owed <= slot->stream.size) {
        if (owed)
            finish_record(slot, (uint32_t)owed);
        if (!slot->stream.bytes)
            return device_wait(&slot->device, error);
        end = engine->backend->split(slot->device.queue, &slot->stream, (uint32_t)owed,
                                     offsets + (owed > 0));
        end.n_records += owed > 0;
    }
    slot->records_end = end.offset;
    slot->work.batch = (struct batch){slot->plain.data, offsets, end.n_records};
    slot->first_record = engine->n_records;
    slot->earlier_records = engine->earlier_records;
    engine->n_records += end.n_records;
    if (slot->chunk.ends_file)
        engine->earlier_records = engine->n_records;
    return keep_unfinished(slot, end.offset, error);
}
