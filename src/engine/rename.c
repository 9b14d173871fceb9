/* The step that renames read groups and programs in the records of several inputs. */
#include "engine/engine.h"

static void trade_memory(struct buffer *a, struct buffer *b)
{
    struct buffer old = *a;
    a->data = b->data;
    a->capacity = b->capacity;
    b->data = old.data;
    b->capacity = old.capacity;
}

int rename_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    const kstring_t *origins = &slot->chunk.origins;
    uint64_t total;
    if (origins->l == 0)
        return 0;
    work->status = buffer_cleared(device, &slot->status_buffer, sizeof(struct status));
    work->origins = buffer_reserve(device, &slot->origins, origins->l);
    work->origin_step = origins->l > sizeof *work->origins;
    device_copy(device, slot->origins.data, origins->s, origins->l);
    if (place_items(slot, PASS_size_renamed, work->batch.count, &total, error) ||
        fetch_status(slot, error))
        return -1;
    if (!slot->status.any_renamed)
        return 0;
    work->output.count = work->batch.count;
    slot->input_size = slot->output_size = OUTPUT_LEAD + (uint32_t)place_offset(total);
    reserve_output(slot);
    device_run(device, PASS_copy_renamed, work, work->batch.count);
    work->batch = work->output;
    trade_memory(&slot->plain, &slot->output);
    trade_memory(&slot->offsets, &slot->output_offsets);
    return device_wait(device, error);
}
