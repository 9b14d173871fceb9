/* From an output batch to the sink. */
#include "cpu/cpu.h"
#include "engine/engine.h"

static bool deflates_at(const struct backend *backend, int level)
{
    return backend->on_host || level <= GPU_HIGHEST_LEVEL;
}

bool backend_deflates(const struct engine *engine)
{
    return deflates_at(engine->backend, engine->sink.level);
}

void fetch_locations(struct slot *slot, struct buffer *offsets, bool for_index)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    uint32_t count = slot->written.n_records = work->batch.count;
    slot->written.offsets = buffer_fetch(device, offsets, count * sizeof(uint32_t));
    if (for_index) {
        work->entries = buffer_reserve(device, &slot->entries, count * sizeof *work->entries);
        device_run(device, PASS_describe_for_index, work, count);
        slot->written.entries = buffer_fetch(device, &slot->entries, count * sizeof *work->entries);
    }
}

int locate_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    fetch_locations(slot, &slot->output_offsets, slot->engine->sink.index != NULL);
    /* Any two blocks in a row hold more than one could. */
    size_t most_blocks = 2 * ((size_t)slot->output_size / BLOCK_WRITE_SIZE + 1);
    slot->cut_list = buffer_stage(device, &slot->cuts, (most_blocks + 1) * sizeof(uint32_t));
    slot->written.cuts = slot->cut_list;
    return device_wait(device, error);
}

/* The start of the last record that begins in (start, limit], or `limit` if none does. */
static uint32_t last_boundary(const struct indexed_batch *batch, uint32_t start, uint32_t limit)
{
    uint32_t low = 0;
    for (uint32_t high = batch->n_records; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (batch->offsets[middle] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low && batch->offsets[low - 1] > start ? batch->offsets[low - 1] : limit;
}

/* Blocks end where htslib would end them. Each batch continues the block that the one before left
 * open, so the file does not depend on how records fell into batches. */
int cut_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    kstring_t *open = &slot->engine->sink.open_block;
    uint8_t *bytes = slot->work.batch.bytes;
    uint32_t start = OUTPUT_LEAD - (uint32_t)open->l, n_blocks = 0;
    if (ks_resize(open, BLOCK_WRITE_SIZE) < 0)
        return fail_memory(error);
    device_copy(&slot->device, bytes + start, open->s, open->l);
    slot->cut_list[0] = start;
    while (slot->output_size - start > BLOCK_WRITE_SIZE)
        slot->cut_list[++n_blocks] = start =
            last_boundary(&slot->written, start, start + BLOCK_WRITE_SIZE);
    if (slot->last && start < slot->output_size)
        slot->cut_list[++n_blocks] = start = slot->output_size;
    slot->written.n_blocks = n_blocks;
    open->l = slot->output_size - start;
    device_copy(&slot->device, open->s, bytes + start, open->l);
    return device_wait(&slot->device, error);
}

static int deflate_on(struct device *device, struct slot *slot, const uint8_t *plain,
                      const uint32_t *cuts, int level, struct error *error)
{
    uint32_t count = slot->written.n_blocks;
    uint8_t *packed = buffer_reserve(device, &slot->deflated, (size_t)count * BLOCK_MAX_SIZE);
    uint32_t *ends = buffer_reserve(device, &slot->ends, count * sizeof *ends);
    device->backend->deflate(device->queue, plain, cuts, count, level, packed, ends);
    slot->written.ends = buffer_fetch(device, &slot->ends, count * sizeof *ends);
    if (device_wait(device, error))
        return -1;
    slot->encoded = buffer_fetch(device, &slot->deflated, slot->written.ends[count - 1]);
    return device_wait(device, error);
}

int deflate_cuts(struct slot *slot, int level, struct error *error)
{
    struct device *device = &slot->device;
    uint32_t count = slot->written.n_blocks;
    if (count == 0)
        return 0;
    if (deflates_at(slot->engine->backend, level))
        return deflate_on(device, slot, slot->work.batch.bytes,
                          buffer_send(device, &slot->cuts, (count + 1) * sizeof(uint32_t)), level,
                          error);
    const uint8_t *plain = buffer_fetch(device, &slot->output, slot->output_size);
    if (device_wait(device, error) ||
        (!slot->host.queue &&
         device_open(&slot->host, cpu_backend(cpu_best_level()), slot->engine->team, error)))
        return -1;
    return deflate_on(&slot->host, slot, plain, slot->cut_list, level, error);
}

int deflate_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return deflate_cuts(slot, slot->engine->sink.level, error);
}

int write_blocks_step(void *argument, struct error *error)
{
    const struct slot *slot = argument;
    uint32_t count = slot->written.n_blocks;
    return output_write(slot->engine->sink.output, slot->encoded,
                        count ? slot->written.ends[count - 1] : 0, error);
}

int index_step(void *argument, struct error *error)
{
    const struct slot *slot = argument;
    struct error cause;
    if (index_add(slot->engine->sink.index, &slot->written, &cause))
        return fail(error, "%s: %s", slot->engine->sink.output->name, cause.message);
    return 0;
}

int fetch_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct batch *fetched = &slot->fetched;
    fetched->count = slot->work.batch.count;
    fetched->bytes = buffer_fetch(&slot->device, &slot->output, slot->output_size);
    fetched->offsets =
        buffer_fetch(&slot->device, &slot->output_offsets, fetched->count * sizeof(uint32_t));
    return device_wait(&slot->device, error);
}

int format_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return sink_format(&slot->engine->sink, slot->engine->team, &slot->fetched, &slot->text, error);
}

int write_text_step(void *argument, struct error *error)
{
    const struct slot *slot = argument;
    return output_write_parts(slot->engine->sink.output, &slot->text, error);
}

int write_records_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return sink_write(&slot->engine->sink, &slot->fetched, error);
}
