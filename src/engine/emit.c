/* The steps that make the output batch. */
#include <inttypes.h>

#include "engine/engine.h"

int size_output(struct slot *slot, struct error *error)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    uint32_t count = work->batch.count;
    uint64_t total;
    work->places = buffer_reserve(device, &slot->places, (count + 1) * sizeof total);
    device_run(device, PASS_size_record, work, count);
    device->backend->prefix_sum(device->queue, work->places, count);
    device_copy(device, &total, work->places + count, sizeof total);
    if (fetch_status(slot, error))
        return -1;
    if (place_offset(total) > INT32_MAX)
        return fail(error, "%s: from record %" PRIu64 ": the new tags are too large to write",
                    source_name(slot->chunk.source),
                    slot->first_record - slot->earlier_records + 1);
    work->output.count = (uint32_t)place_number(total);
    slot->output_size = OUTPUT_LEAD + (uint32_t)place_offset(total);
    return 0;
}

int size_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    struct work *work = &slot->work;
    if (work->recipe.edits.calmd) {
        work->md_repairs = buffer_reserve(&slot->device, &slot->md_repairs,
                                          work->batch.count * sizeof *work->md_repairs);
        device_run(&slot->device, PASS_compare_md, work, work->batch.count);
    }
    if (size_output(slot, error))
        return -1;
    struct verdict_counts *counts = &engine->outcome->verdicts;
    pthread_mutex_lock(&engine->lock);
    for (int i = 0; i < N_VERDICTS; i++)
        counts->of[i] += slot->status.verdicts[i];
    counts->unchecked += slot->status.n_unchecked;
    counts->corrected += slot->status.n_corrected;
    pthread_mutex_unlock(&engine->lock);
    return 0;
}

void reserve_output(struct slot *slot)
{
    struct work *work = &slot->work;
    work->output.bytes = buffer_reserve(&slot->device, &slot->output, slot->output_size);
    work->output.offsets =
        buffer_reserve(&slot->device, &slot->output_offsets, work->output.count * sizeof(uint32_t));
    work->output_lead = OUTPUT_LEAD;
}

int emit_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    reserve_output(slot);
    device_run(&slot->device, PASS_emit_record, &slot->work, slot->work.batch.count);
    slot->work.batch = slot->work.output;
    return device_wait(&slot->device, error);
}
