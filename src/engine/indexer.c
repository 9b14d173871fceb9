/* Indexing the input. */
#include <inttypes.h>

#include "engine/engine.h"

int open_input_index(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct index_options *options = &engine->plan->index;
    struct input_index *input = &engine->input_index;
    const struct source *source = engine->source;
    enum index_format format = options->format;
    struct error cause;
    if (source_format(source) != cram && !source_start(source, &input->start, &input->second_block))
        return fail(error, "%s: only BAM, CRAM and SAM compressed with BGZF can be indexed",
                    source_name(source));
    if (source_format(source) != cram &&
        index_choose_format(source_header(source), &format, &cause))
        return fail(error, "%s: %s", source_name(source), cause.message);
    if (index_open_output(outputs, options->path, engine->plan->input.path, source_format(source),
                          format, &input->output, error))
        return -1;
    if (!source_has_blocks(source))
        return index_with_htslib(engine->plan->input.path, format == INDEX_CSI ? options->shift : 0,
                                 engine->plan->threads, input->output, error);
    input->index = index_new(source_header(source), format, options->shift, 0);
    return input->index ? index_reach(input->index, input->start, error) : fail_memory(error);
}

int locate_input_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    fetch_locations(slot, &slot->offsets, true);
    return device_wait(&slot->device, error);
}

/* The virtual offset of a record's end. `block` follows them through the chunk. */
static uint64_t end_offset(const struct slot *slot, uint32_t end, uint32_t *block)
{
    const struct input_index *input = &slot->engine->input_index;
    const struct chunk *chunk = &slot->chunk;
    if (chunk->kind == CHUNK_BAM) /* the rest of the header's last block */
        return end < chunk->plain_size ? input->start + end : input->second_block << 16;
    const struct block *blocks = chunk->blocks;
    while (end > blocks[*block].plain_offset + blocks[*block].plain_size)
        ++*block;
    uint32_t within = end - blocks[*block].plain_offset;
    bool fills_it = within == blocks[*block].plain_size;
    if (*block == 0 && !fills_it)
        return chunk->place << 16 | within;
    const struct block *before = &blocks[*block - !fills_it];
    return (chunk->place + before->packed_offset + before->packed_size + BLOCK_FOOTER_SIZE) << 16 |
           (fills_it ? 0 : within);
}

int index_input_step(void *argument, struct error *error)
{
    const struct slot *slot = argument;
    const struct indexed_batch *batch = &slot->written;
    struct index *index = slot->engine->input_index.index;
    struct error cause;
    for (uint32_t i = 0, block = 0; i < batch->n_records; i++) {
        uint32_t end = i + 1 < batch->n_records ? batch->offsets[i + 1] : slot->records_end;
        if (index_push(index, &batch->entries[i], end_offset(slot, end, &block), &cause))
            return fail(error, "%s: record %" PRIu64 ": %s", source_name(slot->engine->source),
                        slot->first_record + i + 1, cause.message);
    }
    return 0;
}

bool indexed_by_htslib(const struct engine *engine)
{
    return engine->input_index.output && !engine->input_index.index;
}

int finish_input_index(struct engine *engine, struct error *error)
{
    struct input_index *input = &engine->input_index;
    return input->index ? index_save(input->index, input->output, error) : 0;
}
