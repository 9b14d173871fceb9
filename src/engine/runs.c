/* Spilling a store's sorted items as a run of compressed pages. */
#include "engine/store.h"

enum { SPILL_LEVEL = 1 };

static uint32_t blocks_in(uint32_t size)
{
    return (size + BLOCK_WRITE_SIZE - 1) / BLOCK_WRITE_SIZE;
}

static void cut_pages(struct slot *slot, const uint32_t *offsets, struct loaded_page *pages)
{
    uint32_t count = slot->n_dealt, n_blocks = 0;
    slot->n_pages = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        uint32_t start = offsets[first], limit = start + BLOCK_WRITE_SIZE;
        for (end = first + 1; end < count; end++)
            if ((end + 1 < count ? offsets[end + 1] : slot->output_size) > limit)
                break;
        pages[slot->n_pages++] = (struct loaded_page){start, first, end - first};
        for (; start < (end < count ? offsets[end] : slot->output_size); start += BLOCK_WRITE_SIZE)
            slot->cut_list[n_blocks++] = start;
    }
    pages[slot->n_pages].offset = slot->cut_list[n_blocks] = slot->output_size;
    slot->written.n_blocks = n_blocks;
}

static int pack_pages_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    if (gather_items(slot, &slot->output, &slot->output_offsets, 0, &slot->output_size, error))
        return -1;
    /* At worst a small page comes before each that just overflows a block. */
    size_t most = 3 * (size_t)blocks_in(slot->output_size) + 2;
    const uint32_t *offsets =
        buffer_fetch(device, &slot->output_offsets, slot->n_dealt * sizeof *offsets);
    slot->cut_list = buffer_stage(device, &slot->cuts, most * sizeof *slot->cut_list);
    slot->page_list = buffer_stage(device, &slot->pages, most * sizeof *slot->page_list);
    if (device_wait(device, error))
        return -1;
    cut_pages(slot, offsets, slot->page_list);
    return deflate_cuts(slot, SPILL_LEVEL, error);
}

static int append_pages_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct runs *runs = &slot->route->from->runs;
    struct holding *holding = &slot->work.holding;
    if (hts_resize(struct page, runs->n_pages + slot->n_pages, &runs->pages_capacity, &runs->pages,
                   0))
        return fail_memory(error);
    holding->first_page = runs->n_pages;
    uint32_t packed = 0;
    for (uint32_t i = 0, block = 0; i < slot->n_pages; i++) {
        const struct loaded_page *page = &slot->page_list[i];
        uint32_t size = page[1].offset - page->offset;
        block += blocks_in(size);
        uint32_t end = slot->written.ends[block - 1];
        runs->pages[runs->n_pages++] = (struct page){runs->spill.size + packed, end - packed, size,
                                                     page->n_items, runs->count - 1};
        packed = end;
    }
    holding->pages =
        buffer_send(&slot->device, &slot->pages, slot->n_pages * sizeof *holding->pages);
    if (make_items(&runs->fences, slot, PASS_make_fence, slot->n_pages, NULL, error))
        return -1;
    return spill_append(&runs->spill, slot->encoded, packed, error);
}

int write_run(struct store *store, struct error *error)
{
    struct route route;
    if (store->runs.count == 0 || store->sorted.kind != RECORDS_AS_GIVEN)
        store->runs.count++;
    route_from_store(&route, store, "spill");
    add_step(&route, "spill", pack_pages_step, ON_DEVICE);
    add_step(&route, "spill", append_pages_step, IN_ORDER);
    return run_route(store->engine, &route, error);
}
