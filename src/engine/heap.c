#include "engine/heap.h"

/* Slabs double in size up to this many batches, so that they are few and the last wastes little. */
enum { BATCHES_IN_A_SLAB = 8, SMALLEST_SLAB = 4 << 20 };

/* As the GPU's inflate wants it. */
enum { ALIGNMENT = 256 };

struct slab {
    uint8_t *bytes;
    size_t size;
    struct slab *next;
};

struct held_batch {
    uint64_t turn, first;
    struct item_columns columns;
    uint32_t count;
};

void heap_init(struct heap *heap, struct engine *engine, uint64_t budget)
{
    *heap = (struct heap){.engine = engine, .budget = budget, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void release_slab(void *context, size_t index)
{
    const struct heap *heap = context;
    const struct device *device = &heap->engine->device;
    const struct slab *slab = heap->slabs;
    while (index--)
        slab = slab->next;
    device->backend->release(device->queue, slab->bytes, slab->size);
}

/* The CPU's queue keeps nothing for a copy, a pass or a release, so that threads can share it. */
static void share_out(struct engine *engine, size_t count, void (*body)(void *, size_t),
                      void *context)
{
    if (engine->backend->on_host)
        team_for(engine->team, count, body, context);
    else
        for (size_t i = 0; i < count; i++)
            body(context, i);
}

void heap_clear(struct heap *heap)
{
    size_t n_slabs = 0;
    for (const struct slab *slab = heap->slabs; slab; slab = slab->next)
        n_slabs++;
    share_out(heap->engine, n_slabs, release_slab, heap);
    for (struct slab *slab = heap->slabs, *next; slab; slab = next) {
        next = slab->next;
        free(slab);
    }
    free(heap->held);
    heap_init(heap, heap->engine, heap->budget);
}

static int add_slab(struct heap *heap, struct device *device, size_t size, struct error *error)
{
    struct slab *slab = malloc(sizeof *slab);
    if (!slab)
        return fail_memory(error);
    *slab = (struct slab){device->backend->allocate(device->queue, size), size, heap->slabs};
    heap->slabs = slab;
    heap->slab_used = 0;
    /* A failed slab has no room, so that the next batch fails for itself. */
    slab->size = slab->bytes ? size : 0;
    heap->slab_bytes += slab->size;
    return device_wait(device, error);
}

/* Whole batches, if the next are like this one. */
static size_t next_slab_size(const struct heap *heap, size_t batch)
{
    uint64_t full =
        MAX_OF((uint64_t)heap->engine->batch_size * BATCHES_IN_A_SLAB, SMALLEST_FULL_SLAB);
    uint64_t roomy = batch + batch / 64,
             wanted = MIN_OF(heap->slab_bytes, MIN_OF(full, heap->budget / 16));
    return MAX_OF(MAX_OF(wanted / roomy, 1) * roomy, MIN_OF(SMALLEST_SLAB, heap->budget / 4));
}

static size_t columns_size(uint64_t count)
{
    return 2 * sizeof(uint64_t) * count;
}

/* A batch's items come first, and then its columns. */
static size_t room_needed(uint32_t count, size_t size)
{
    return round_up(round_up(size + BUFFER_PADDING, 8) + columns_size(count), ALIGNMENT);
}

static void lay_out(struct holding *holding, uint8_t *room, size_t size, uint32_t count)
{
    uint64_t *keys = room ? (uint64_t *)(room + size - columns_size(count)) : NULL;
    holding->made = (struct item_columns){keys, room ? keys + count : NULL};
    holding->room = room;
}

static int take_locked(struct heap *heap, struct slot *slot, uint32_t count, size_t size,
                       struct error *error)
{
    if ((!heap->slabs || heap->slab_used + size > heap->slabs->size) &&
        add_slab(heap, &slot->device, next_slab_size(heap, size), error))
        return -1;
    if (hts_resize(struct held_batch, heap->n_held + 1, &heap->held_capacity, &heap->held, 0))
        return fail_memory(error);
    lay_out(&slot->work.holding, heap->slabs->bytes + heap->slab_used, size, count);
    heap->held[heap->n_held++] = (struct held_batch){slot->turn, 0, slot->work.holding.made, count};
    heap->slab_used += size;
    heap->n_items += count;
    uint64_t to_sort = BYTES_TO_SORT_AN_ITEM - columns_size(1);
    heap->cost = heap->slab_bytes + heap->n_items * to_sort;
    heap->largest_batch = MAX_OF(heap->largest_batch, size + count * to_sort);
    return 0;
}

int heap_take(struct heap *heap, struct slot *slot, uint32_t count, size_t size,
              struct error *error)
{
    pthread_mutex_lock(&heap->lock);
    int status = take_locked(heap, slot, count, room_needed(count, size), error);
    pthread_mutex_unlock(&heap->lock);
    return status;
}

int make_items(struct heap *heap, struct slot *slot, enum pass pass, uint32_t count,
               uint32_t *n_made, struct error *error)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    uint64_t total;
    work->holding.room = NULL;
    if (place_items(slot, pass, count, &total, error))
        return -1;
    uint32_t n_items = (uint32_t)place_number(total);
    if (n_made)
        *n_made = n_items;
    if (n_items == 0)
        return 0;
    size_t size = room_needed(n_items, place_offset(total));
    if (!heap)
        lay_out(&work->holding, buffer_reserve(device, &slot->items, size), size, n_items);
    else if (heap_take(heap, slot, n_items, place_offset(total), error))
        return -1;
    device_run(device, pass, work, count);
    return device_wait(device, error);
}

static int compare_turns(const void *left, const void *right)
{
    const struct held_batch *a = left, *b = right;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

struct joining_columns {
    const struct heap *heap;
    struct item_columns all;
};

static void join_batches(void *context, size_t share)
{
    const struct joining_columns *job = context;
    struct device *device = &job->heap->engine->device;
    size_t n_held = job->heap->n_held, n_shares = (size_t)team_size(job->heap->engine->team);
    for (size_t i = n_held * share / n_shares; i < n_held * (share + 1) / n_shares; i++) {
        const struct held_batch *held = &job->heap->held[i];
        size_t size = held->count * sizeof(uint64_t);
        device_copy(device, job->all.keys + held->first, held->columns.keys, size);
        device_copy(device, job->all.handles + held->first, held->columns.handles, size);
    }
}

/* On a queue of its own, whose scratch memory goes when it does. */
static int sort_columns(struct engine *engine, const struct holding *holding, struct error *error)
{
    const struct backend *backend = engine->backend;
    struct item_columns all = holding->sorted;
    struct device device;
    int status = device_open(&device, backend, engine->team, error);
    if (status == 0) {
        int bits = holding->kind == HASHED_NOTES
                       ? HASH_BITS
                       : COORDINATE_POSITION_BITS + bit_width((uint64_t)engine->genome.n_contigs);
        if (holding->kind == KEYED_RECORDS || holding->kind == KEYED_NOTES)
            backend->sort_items(device.queue, all.keys, all.handles, holding->n_sorted);
        else if (holding->kind != RECORDS_AS_GIVEN)
            backend->sort(device.queue, all.keys, all.handles, holding->n_sorted, bits);
        status = device_wait(&device, error);
    }
    device_close(&device);
    return status;
}

int heap_sort(struct heap *heap, struct holding *holding, struct error *error)
{
    struct engine *engine = heap->engine;
    holding->n_sorted = heap->n_items;
    if (heap->n_items == 0)
        return 0;
    if (add_slab(heap, &engine->device, columns_size(heap->n_items), error))
        return -1;
    uint64_t *columns = (uint64_t *)heap->slabs->bytes;
    holding->sorted = (struct item_columns){columns, columns + heap->n_items};
    qsort(heap->held, heap->n_held, sizeof *heap->held, compare_turns);
    for (size_t i = 1; i < heap->n_held; i++)
        heap->held[i].first = heap->held[i - 1].first + heap->held[i - 1].count;
    share_out(engine, (size_t)team_size(engine->team), join_batches,
              &(struct joining_columns){heap, holding->sorted});
    return device_wait(&engine->device, error) ? -1 : sort_columns(engine, holding, error);
}

struct sweep {
    struct device *device;
    enum pass pass;
    const struct work *work;
    uint64_t stride, share_size;
};

static void sweep_share(void *context, size_t share)
{
    const struct sweep *sweep = context;
    struct work work = *sweep->work;
    work.holding.first = share * sweep->share_size;
    uint64_t count = MIN_OF(sweep->share_size, work.holding.n_sorted - work.holding.first);
    device_run(sweep->device, sweep->pass, &work,
               (uint32_t)(round_up(count, sweep->stride) / sweep->stride));
}

void run_over_sorted(struct engine *engine, enum pass pass, const struct work *work,
                     uint32_t stride)
{
    uint64_t share_size = engine->backend->on_host ? 1 << 17 : 1 << 30;
    share_out(engine, round_up(work->holding.n_sorted, share_size) / share_size, sweep_share,
              &(struct sweep){&engine->device, pass, work, stride, share_size});
}
