/* The sort barrier. It takes in every output batch, and is the source of the steps after it. */
#include "base/system.h"
#include "engine/engine.h"

/* Slabs double in size up to this many batches, so that they are few and the last wastes little. */
enum { BATCHES_IN_A_SLAB = 8, SMALLEST_FULL_SLAB = 64 << 20 };

/* Keys and addresses: as held, joined, and the sort's spare copy. */
enum { SORT_BYTES_A_RECORD = 3 * 2 * sizeof(uint64_t) };

struct slab {
    struct buffer buffer;
    struct slab *next;
};

struct held_batch {
    uint64_t *keys; /* followed by as many addresses */
    uint32_t count;
};

struct sorter {
    struct slab *slabs;
    size_t slab_used;
    struct held_batch *held;
    size_t n_held, held_capacity;
    uint64_t n_records, size, memory;
    struct buffer keys, addresses, groups;
    const uint64_t *group_sizes; /* in host memory */
    uint64_t n_dealt;
};

struct sorter *sorter_new(void)
{
    return calloc(1, sizeof(struct sorter));
}

/* The engine's device, whose buffers these are, must be closed first. */
void sorter_free(struct engine *engine)
{
    struct sorter *sorter = engine->sorter;
    if (!sorter)
        return;
    for (struct slab *slab = sorter->slabs, *next; slab; slab = next) {
        next = slab->next;
        free(slab);
    }
    free(sorter->held);
    free(sorter);
}

static int take_room(struct engine *engine, size_t size, uint8_t **room, struct error *error)
{
    struct sorter *sorter = engine->sorter;
    if (!sorter->slabs ||
        sorter->slab_used + size + BUFFER_PADDING > sorter->slabs->buffer.capacity) {
        struct slab *slab = calloc(1, sizeof *slab);
        if (!slab)
            return fail_memory(error);
        size_t full = MAX_OF((size_t)engine->batch_size * BATCHES_IN_A_SLAB, SMALLEST_FULL_SLAB);
        slab->next = sorter->slabs;
        sorter->slabs = slab;
        sorter->slab_used = 0;
        pthread_mutex_lock(&engine->lock);
        buffer_reserve(&engine->device, &slab->buffer,
                       MAX_OF(size, MIN_OF(2 * sorter->size, full)));
        int status = device_wait(&engine->device, error);
        pthread_mutex_unlock(&engine->lock);
        if (status)
            return -1;
    }
    *room = (uint8_t *)sorter->slabs->buffer.data + sorter->slab_used;
    sorter->slab_used += size;
    sorter->size += size;
    return 0;
}

int make_room_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    struct sorter *sorter = engine->sorter;
    struct work *work = &slot->work;
    uint32_t count = work->output.count;
    size_t columns = 2 * sizeof(uint64_t) * count;
    size_t size = round_up(columns + slot->output_size - OUTPUT_LEAD + BUFFER_PADDING, 64);
    if (!sorter->memory)
        sorter->memory = engine->plan->memory ? engine->plan->memory : system_memory() / 2;
    sorter->n_records += count;
    if (engine->backend->on_host &&
        sorter->size + size + sorter->n_records * SORT_BYTES_A_RECORD > sorter->memory)
        return fail(error, "%s: sorting it takes more than the %.0f MB allowed; raise --memory",
                    source_name(engine->source), (double)sorter->memory / (1 << 20));
    uint8_t *room;
    if (take_room(engine, size, &room, error))
        return -1;
    if (hts_resize(struct held_batch, sorter->n_held + 1, &sorter->held_capacity, &sorter->held, 0))
        return fail_memory(error);
    work->keys = (uint64_t *)room;
    work->addresses = work->keys + count;
    work->output.bytes = room + columns;
    sorter->held[sorter->n_held++] = (struct held_batch){work->keys, count};
    return 0;
}

int hold_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    work->output.offsets =
        buffer_reserve(device, &slot->output_offsets, work->output.count * sizeof(uint32_t));
    work->output_lead = 0;
    device_run(device, PASS_emit_record, work, work->batch.count);
    work->batch = work->output;
    device_run(device, PASS_key_record, work, work->batch.count);
    return device_wait(device, error);
}

int sort_held_records(struct engine *engine, struct error *error)
{
    struct sorter *sorter = engine->sorter;
    struct device *device = &engine->device;
    size_t size = sorter->n_records * sizeof(uint64_t);
    uint32_t n_groups = (uint32_t)(round_up(sorter->n_records, SORT_GROUP) / SORT_GROUP);
    struct work work = {.keys = buffer_reserve(device, &sorter->keys, size),
                        .addresses = buffer_reserve(device, &sorter->addresses, size),
                        .places =
                            buffer_reserve(device, &sorter->groups, n_groups * sizeof(uint64_t)),
                        .n_sorted = sorter->n_records};
    for (size_t i = 0, at = 0; i < sorter->n_held; at += sorter->held[i++].count) {
        const struct held_batch *held = &sorter->held[i];
        device_copy(device, work.keys + at, held->keys, held->count * sizeof(uint64_t));
        device_copy(device, work.addresses + at, held->keys + held->count,
                    held->count * sizeof(uint64_t));
    }
    device->backend->sort(device->queue, work.keys, work.addresses, sorter->n_records,
                          COORDINATE_POSITION_BITS + bit_width((uint64_t)engine->genome.n_contigs));
    device_run(device, PASS_size_sorted_group, &work, n_groups);
    sorter->group_sizes = buffer_fetch(device, &sorter->groups, n_groups * sizeof(uint64_t));
    return device_wait(device, error);
}

int deal_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    struct sorter *sorter = engine->sorter;
    struct work *work = &slot->work;
    if (!slot->device.queue && device_open(&slot->device, engine->backend, engine->team, error))
        return -1;
    uint64_t first = sorter->n_dealt, size = 0;
    while (sorter->n_dealt < sorter->n_records && size < engine->batch_size) {
        size += sorter->group_sizes[sorter->n_dealt / SORT_GROUP];
        sorter->n_dealt = MIN_OF(sorter->n_dealt + SORT_GROUP, sorter->n_records);
    }
    work->addresses = (uint64_t *)sorter->addresses.data + first;
    work->n_sorted = work->output.count = (uint32_t)(sorter->n_dealt - first);
    slot->output_size = OUTPUT_LEAD + (uint32_t)size;
    slot->last = sorter->n_dealt == sorter->n_records;
    return slot->last ? STEP_LAST : 0;
}

int gather_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    uint32_t count = work->output.count;
    reserve_output(slot);
    work->places = buffer_reserve(device, &slot->places, (count + 1) * sizeof(uint64_t));
    device_run(device, PASS_size_sorted_record, work, count);
    device->backend->prefix_sum(device->queue, work->places, count);
    device_run(device, PASS_gather_record, work, count);
    work->batch = work->output;
    return device_wait(device, error);
}
