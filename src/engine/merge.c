/* Merging a store's runs. Their pages are put in order by their first items. A round loads a
 * stretch of that order, with each run's page before it, and sorts what it loaded. That holds every
 * item from the stretch's first up to the next stretch's, and those are dealt. */
#include "base/system.h"
#include "engine/store.h"

static const uint32_t NO_PAGE = UINT32_MAX;

void free_merge(struct merge *merge)
{
    free(merge->order);
    free(merge->can_begin);
    free(merge->latest);
    free(merge->loading);
}

static int fetch_order(struct store *store, const struct holding *fences, struct error *error)
{
    enum { AT_A_TIME = 4096 };
    struct merge *merge = &store->merge;
    struct device *device = &store->engine->device;
    uint64_t keys[AT_A_TIME], pages[AT_A_TIME], last_key = 0;
    for (size_t first = 0; first < fences->n_sorted; first += AT_A_TIME) {
        size_t count = MIN_OF(AT_A_TIME, fences->n_sorted - first);
        device_copy(device, keys, fences->sorted.keys + first, count * sizeof *keys);
        device_copy(device, pages, fences->sorted.handles + first, count * sizeof *pages);
        if (device_wait(device, error))
            return -1;
        for (size_t i = 0; i < count; last_key = keys[i++]) {
            merge->order[first + i] = (uint32_t)pages[i];
            merge->can_begin[first + i] =
                keys[i] != last_key || !stay_together(store->sorted.kind, keys[i]);
        }
    }
    return 0;
}

int order_pages(struct store *store, struct error *error)
{
    struct runs *runs = &store->runs;
    struct merge *merge = &store->merge;
    struct work work = {.holding.kind = KEYED_RECORDS};
    merge->order = malloc(runs->n_pages * sizeof *merge->order);
    merge->can_begin = malloc(runs->n_pages * sizeof *merge->can_begin);
    merge->latest = malloc(runs->count * sizeof *merge->latest);
    merge->loading = malloc(runs->n_pages * sizeof *merge->loading);
    if (!merge->order || !merge->can_begin || !merge->latest || !merge->loading)
        return fail_memory(error);
    if (heap_sort(&runs->fences, &work.holding, error))
        return -1;
    run_over_sorted(store->engine, PASS_read_fence, &work, 1);
    if (fetch_order(store, &work.holding, error))
        return -1;
    heap_clear(&runs->fences);
    return 0;
}

void rewind_merge(struct store *store)
{
    store->merge.next = store->sorted.n_sorted = 0;
    for (uint32_t run = 0; run < store->runs.count; run++)
        store->merge.latest[run] = NO_PAGE;
}

/* Adds a page to the round, and returns the memory that it will take. */
static uint64_t add_page(struct store *store, uint32_t number)
{
    const struct page *page = &store->runs.pages[number];
    store->merge.loading[store->merge.n_loading++] = number;
    return page->plain_size + (uint64_t)page->n_items * BYTES_TO_SORT_AN_ITEM;
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void plan_round(struct store *store)
{
    const struct runs *runs = &store->runs;
    struct merge *merge = &store->merge;
    uint64_t cost = runs->n_pages * (sizeof(struct page) + 2 * sizeof(uint32_t) + 1);
    uint64_t budget = store->room.held / 8 * 7; /* slabs are not filled to the brim */
    merge->n_loading = merge->n_loaded = 0;
    for (uint32_t run = 0; run < runs->count; run++)
        if (merge->latest[run] != NO_PAGE)
            cost += add_page(store, merge->latest[run]);
    /* However small the budget, a fair share of what is loaded must be new. */
    size_t first = merge->next, least = first + merge->n_loading / 4 + 1;
    for (; merge->next < runs->n_pages; merge->next++) {
        if (merge->next >= least && cost >= budget && merge->can_begin[merge->next])
            break;
        uint32_t page = merge->order[merge->next];
        cost += add_page(store, page);
        merge->latest[runs->pages[page].run] = page;
    }
    merge->bound_pages[0] = merge->order[first];
    merge->bound_pages[1] = merge->next < runs->n_pages ? merge->order[merge->next] : NO_PAGE;
    merge->bound_handles[1] = NULL;
    if (merge->bound_pages[1] != NO_PAGE)
        add_page(store, merge->bound_pages[1]);
    /* In the runs' order, so that the stable sort breaks ties as it did among the fences. */
    qsort(merge->loading, merge->n_loading, sizeof *merge->loading, compare_numbers);
}

static int deal_pages_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    const struct store *store = slot->route->merging;
    struct merge *merge = &slot->route->merging->merge;
    (void)error;
    slot->page_numbers = merge->loading + merge->n_loaded;
    slot->n_pages = 0;
    for (uint64_t size = 0; merge->n_loaded < merge->n_loading && size < store->engine->batch_size;
         merge->n_loaded++)
        size += store->runs.pages[slot->page_numbers[slot->n_pages++]].plain_size;
    slot->last = merge->n_loaded == merge->n_loading;
    return slot->last ? STEP_LAST : 0;
}

/* Pages that follow each other are read together. */
static int read_pages(const struct runs *runs, const struct slot *slot, uint8_t *packed,
                      struct error *error)
{
    const uint32_t *numbers = slot->page_numbers;
    for (uint32_t first = 0, end; first < slot->n_pages; first = end) {
        size_t size = 0;
        for (end = first; end < slot->n_pages && numbers[end] == numbers[first] + end - first;
             end++)
            size += runs->pages[numbers[end]].packed_size;
        if (spill_read(&runs->spill, runs->pages[numbers[first]].offset, packed, size, error))
            return -1;
        packed += size;
    }
    return 0;
}

static int fail_damaged(const struct runs *runs, struct error *error)
{
    return fail(error, "a temporary file in %s does not read back as it was written",
                runs->spill.folder);
}

/* The blocks are our own, so their headers are all alike. Returns how many, or 0 if damaged. */
static uint32_t frame_blocks(const uint8_t *packed, const struct page *all, struct block *blocks,
                             uint32_t most)
{
    const uint32_t frame = BLOCK_HEADER_SIZE + BLOCK_FOOTER_SIZE;
    uint32_t count = 0, plain = 0;
    for (uint32_t at = 0, size; at < all->packed_size; at += size) {
        size = load_u16(packed + at + BLOCK_HEADER_SIZE - 2) + 1;
        if (count == most || size <= frame || size > all->packed_size - at)
            return 0;
        const uint8_t *footer = packed + at + size - BLOCK_FOOTER_SIZE;
        blocks[count] =
            (struct block){at + BLOCK_HEADER_SIZE, size - frame, plain,
                           MIN_OF(load_u32(footer + 4), BLOCK_MAX_SIZE), load_u32(footer)};
        plain += blocks[count++].plain_size;
    }
    return plain == all->plain_size ? count : 0;
}

static int inflate_pages(const struct runs *runs, struct slot *slot, const struct page *all,
                         struct error *error)
{
    struct device *device = &slot->device;
    uint32_t most = slot->n_pages + all->plain_size / BLOCK_WRITE_SIZE;
    uint8_t *packed = buffer_stage(device, &slot->deflated, all->packed_size);
    struct block *blocks = buffer_stage(device, &slot->page_blocks, most * sizeof *blocks);
    if (device_wait(device, error) || read_pages(runs, slot, packed, error))
        return -1;
    uint32_t count = frame_blocks(packed, all, blocks, most);
    if (count == 0)
        return fail_damaged(runs, error);
    device->backend->inflate(device->queue, buffer_send(device, &slot->deflated, all->packed_size),
                             buffer_send(device, &slot->page_blocks, count * sizeof *blocks), count,
                             slot->work.holding.room, buffer_reserve(device, &slot->faults, most));
    const uint8_t *faults = buffer_fetch(device, &slot->faults, count);
    if (device_wait(device, error))
        return -1;
    for (uint32_t i = 0; i < count; i++)
        if (faults[i])
            return fail_damaged(runs, error);
    return 0;
}

static int load_pages_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct store *store = slot->route->merging;
    struct device *device = &slot->device;
    struct holding *holding = &slot->work.holding;
    size_t list_size = slot->n_pages * sizeof(struct loaded_page);
    struct loaded_page *list = buffer_stage(device, &slot->pages, list_size);
    struct page all = {0};
    if (device_wait(device, error))
        return -1;
    for (uint32_t i = 0; i < slot->n_pages; i++) {
        const struct page *page = &store->runs.pages[slot->page_numbers[i]];
        list[i] = (struct loaded_page){all.plain_size, all.n_items, page->n_items};
        all.packed_size += page->packed_size;
        all.plain_size += page->plain_size;
        all.n_items += page->n_items;
    }
    if (heap_take(&store->heap, slot, all.n_items, all.plain_size, error) ||
        inflate_pages(&store->runs, slot, &all, error))
        return -1;
    for (uint32_t i = 0; i < slot->n_pages; i++)
        for (int side = 0; side < 2; side++)
            if (slot->page_numbers[i] == store->merge.bound_pages[side])
                store->merge.bound_handles[side] = holding->made.handles + list[i].first_item;
    holding->kind = store->sorted.kind;
    holding->pages = buffer_send(device, &slot->pages, list_size);
    device_run(device, PASS_list_page, &slot->work, slot->n_pages);
    return device_wait(device, error);
}

/* Narrows the sorted items to those that are this round's. The one before them is the last of the
 * round before, because that lies in some run's latest page. */
static int trim_to_bounds(struct store *store, struct error *error)
{
    struct device *device = &store->engine->device;
    struct holding *sorted = &store->sorted;
    uint64_t bounds[4] = {0, 0, 0, sorted->n_sorted};
    struct work work = {.holding = *sorted};
    work.holding.bounds = buffer_reserve(&store->device, &store->bounds, sizeof bounds);
    if (device_wait(&store->device, error))
        return -1;
    device_copy(device, work.holding.bounds, bounds, sizeof bounds);
    for (int side = 0; side < 2 && store->merge.bound_handles[side]; side++)
        device_copy(device, work.holding.bounds + side, store->merge.bound_handles[side],
                    sizeof *bounds);
    run_over_sorted(store->engine, PASS_find_bounds, &work, 1);
    device_copy(device, bounds, work.holding.bounds, sizeof bounds);
    if (device_wait(device, error))
        return -1;
    sorted->sorted.keys += bounds[2];
    sorted->sorted.handles += bounds[2];
    sorted->n_sorted = bounds[3] - bounds[2];
    sorted->continues = bounds[2] > 0;
    return 0;
}

int load_round(struct store *store, struct error *error)
{
    struct route route = {.merging = store};
    heap_clear(&store->heap);
    plan_round(store);
    add_step(&route, "merge", deal_pages_step, IN_ORDER);
    add_step(&route, "merge", load_pages_step, ON_DEVICE);
    if (run_route(store->engine, &route, error))
        return -1;
    double start = system_seconds();
    if (heap_sort(&store->heap, &store->sorted, error) || trim_to_bounds(store, error) ||
        prepare_dealing(store, error))
        return -1;
    record_time(store->engine, "merge", true, system_seconds() - start);
    return 0;
}
