#include "engine/store.h"

#include "base/system.h"

struct store *store_new(struct engine *engine, enum item_kind kind, int parts)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->engine = engine;
    store->next = engine->stores;
    engine->stores = store;
    store->room = (struct room){engine->room.held / parts, engine->room.spilled / parts};
    engine->room.held -= store->room.held;
    engine->room.spilled -= store->room.spilled;
    store->sorted.kind = kind;
    store->runs.spill =
        (struct spill){.folder = engine->plan->temp_folder, .in_memory = store->room.spilled};
    heap_init(&store->heap, engine, store->room.held);
    heap_init(&store->runs.fences, engine, store->room.held / 16);
    return store;
}

/* Leaves the rest of its room to the stores that come later. */
static void shrink_room(struct store *store, uint64_t held, uint64_t spilled)
{
    struct room kept = {MIN_OF(held, store->room.held), MIN_OF(spilled, store->room.spilled)};
    store->engine->room.held += store->room.held - kept.held;
    store->engine->room.spilled += store->room.spilled - kept.spilled;
    store->room = kept;
}

void store_free(struct store *store)
{
    struct store **link = &store->engine->stores;
    while (*link != store)
        link = &(*link)->next;
    *link = store->next;
    shrink_room(store, 0, 0);
    heap_clear(&store->heap);
    heap_clear(&store->runs.fences);
    device_close(&store->device);
    spill_close(&store->runs.spill);
    free(store->runs.pages);
    free_merge(&store->merge);
    free(store);
}

bool store_full(struct store *store)
{
    const struct backend *backend = store->engine->backend;
    const struct runs *runs = &store->runs;
    uint64_t to_come = (uint64_t)store->engine->n_slots * store->heap.largest_batch;
    /* The fences are sorted only when the items have gone. */
    uint64_t for_runs = runs->fences.slab_bytes + runs->n_pages * sizeof *runs->pages;
    /* The pages' own lists grow with the input, and must not leave runs ever shorter. */
    uint64_t budget = store->room.held - MIN_OF(for_runs + to_come, store->room.held / 4 * 3);
    if (store->heap.cost > budget || backend->on_host)
        return store->heap.cost > budget;
    /* Other programs may be filling the GPU too. */
    uint64_t spare = backend->free_memory();
    spare -= MIN_OF(spare, SMALLEST_FULL_SLAB);
    uint64_t within_reach = store->heap.slab_bytes + spare / GPU_SHARERS;
    if (store->heap.cost + to_come <= within_reach || store->heap.cost == 0)
        return false;
    store->room.held = MIN_OF(store->room.held, MAX_OF(within_reach, 2 * to_come));
    return true;
}

int store_records(struct store *store, struct slot *slot, uint32_t lead, uint32_t size,
                  struct error *error)
{
    struct work *work = &slot->work;
    uint32_t count = work->batch.count;
    if (store->sorted.kind == KEYED_RECORDS)
        return make_items(&store->heap, slot, PASS_make_keyed_record, count, NULL, error);
    if (count == 0)
        return 0;
    if (heap_take(&store->heap, slot, count, size - lead, error))
        return -1;
    work->holding.kind = store->sorted.kind;
    work->output_lead = lead;
    device_copy(&slot->device, work->holding.room, work->batch.bytes + lead, size - lead);
    device_run(&slot->device, PASS_list_record, work, count);
    return device_wait(&slot->device, error);
}

int prepare_dealing(struct store *store, struct error *error)
{
    struct engine *engine = store->engine;
    struct device *device = &store->device;
    if (!device->queue && device_open(device, engine->backend, engine->team, error))
        return -1;
    size_t size = (store->sorted.n_sorted / SORT_GROUP + 1) * sizeof(uint64_t);
    struct work work = {.holding = store->sorted,
                        .places = buffer_reserve(device, &store->groups, size)};
    if (device_wait(device, error))
        return -1;
    run_over_sorted(engine, PASS_size_sorted_group, &work, SORT_GROUP);
    if (device_wait(&engine->device, error))
        return -1;
    store->group_sizes = buffer_fetch(device, &store->groups, size);
    store->sorted.first = 0;
    return device_wait(device, error);
}

static int sort_what_is_held(struct store *store, struct error *error)
{
    double start = system_seconds();
    if (heap_sort(&store->heap, &store->sorted, error) || prepare_dealing(store, error))
        return -1;
    record_time(store->engine, "sort", true, system_seconds() - start);
    return 0;
}

int store_spill(struct store *store, struct error *error)
{
    if (sort_what_is_held(store, error) || (store->sorted.n_sorted && write_run(store, error)))
        return -1;
    heap_clear(&store->heap);
    store->sorted.n_sorted = store->sorted.first = 0;
    return 0;
}

int store_seal(struct store *store, struct error *error)
{
    if (store->runs.count == 0) {
        shrink_room(store, store->heap.cost, 0);
        return sort_what_is_held(store, error);
    }
    if (store_spill(store, error) || order_pages(store, error))
        return -1;
    /* Records that keep their order are one run, which needs no large rounds. */
    shrink_room(store, store->room.held / (store->sorted.kind == RECORDS_AS_GIVEN ? 2 : 1),
                store->runs.spill.size);
    return 0;
}

static bool has_more_rounds(const struct store *store)
{
    return store->merge.order && store->merge.next < store->runs.n_pages;
}

int store_refill(struct store *store, struct error *error)
{
    bool dealt = store->sorted.first == store->sorted.n_sorted;
    return dealt && has_more_rounds(store) ? load_round(store, error) : 0;
}

static int deal_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct store *store = slot->route->from;
    struct holding *sorted = &store->sorted;
    (void)error;
    slot->work.holding = *sorted;
    for (uint64_t size = 0; sorted->first < sorted->n_sorted && size < store->engine->batch_size;) {
        size += store->group_sizes[sorted->first / SORT_GROUP];
        sorted->first = MIN_OF(sorted->first + SORT_GROUP, sorted->n_sorted);
    }
    slot->n_dealt = (uint32_t)(sorted->first - slot->work.holding.first);
    slot->last = sorted->first == sorted->n_sorted && !has_more_rounds(store);
    return sorted->first == sorted->n_sorted ? STEP_LAST : 0;
}

void route_from_store(struct route *route, struct store *store, const char *stage)
{
    *route = (struct route){.from = store};
    store->sorted.first = 0;
    if (store->merge.order)
        rewind_merge(store);
    add_step(route, stage, deal_step, IN_ORDER);
}

int gather_items(struct slot *slot, struct buffer *bytes, struct buffer *offsets, uint32_t lead,
                 uint32_t *size, struct error *error)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    uint32_t count = slot->n_dealt;
    uint64_t total;
    if (place_items(slot, PASS_size_sorted_item, count, &total, error))
        return -1;
    *size = lead + (uint32_t)place_offset(total);
    work->output = (struct batch){buffer_reserve(device, bytes, *size),
                                  buffer_reserve(device, offsets, count * sizeof(uint32_t)), count};
    work->output_lead = lead;
    device_run(device, PASS_gather_item, work, count);
    work->batch = work->output;
    return device_wait(device, error);
}
