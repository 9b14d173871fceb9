/* The passes of a store: making items, gathering them once they are sorted, and finding them again
 * in pages that were spilled. */
#ifndef BAMSIFT_STAGE_ORDER_H
#define BAMSIFT_STAGE_ORDER_H

#include "stage/emit.h"

/* A pass that makes keyed items runs twice. First it sizes them, and after a prefix sum it writes
 * them. */
struct item_maker {
    const struct work *work;
    uint64_t start, place;
};

SHARED struct item_maker items_begin(const struct work *work, uint32_t index)
{
    uint64_t place = work->holding.room ? work->places[index] : 0;
    struct item_maker maker = {work, place, place};
    return maker;
}

/* Returns the item, for the caller to fill from its word 1 on, or NULL when sizing. */
SHARED uint64_t *add_item(struct item_maker *maker, uint64_t length, uint32_t key_length)
{
    uint8_t *room = maker->work->holding.room;
    uint64_t *item = room ? (uint64_t *)(room + place_offset(maker->place)) : NULL;
    maker->place += (uint64_t)1 << PLACE_SHIFT | 8 * length;
    if (item)
        item[0] = item_header(length, key_length);
    return item;
}

SHARED void list_item(const struct work *work, uint64_t number, const uint8_t *item,
                      enum item_kind kind)
{
    work->holding.made.keys[number] = kind == RECORDS_AS_GIVEN ? 0
                                      : kind == RECORDS_BY_COORDINATE
                                          ? coordinate_key(item, work->genome.n_contigs)
                                          : ((const uint64_t *)item)[1];
    work->holding.made.handles[number] = make_handle(item, record_size(item));
}

SHARED void items_end(const struct item_maker *maker, uint32_t index)
{
    const struct work *work = maker->work;
    if (!work->holding.room) {
        work->places[index] = maker->place;
        return;
    }
    const uint8_t *item = work->holding.room + place_offset(maker->start);
    for (uint64_t i = place_number(maker->start); i < place_number(maker->place); i++) {
        list_item(work, i, item, KEYED_NOTES);
        item += record_size(item);
    }
}

/* For a batch that has been copied whole, so that its offsets count from the room. */
SHARED void list_record(const struct work *work, uint32_t index)
{
    list_item(work, index, work->holding.room + (work->batch.offsets[index] - work->output_lead),
              work->holding.kind);
}

SHARED void make_keyed_record(const struct work *work, uint32_t index, uint32_t lane,
                              uint32_t lanes)
{
    struct record r = batch_record(&work->batch, index);
    struct item_maker maker = items_begin(work, index);
    uint32_t size = record_size(r.start), length = (size + 7) / 8;
    if (!work->holding.room) {
        if (lane == 0) {
            length += 1 + write_sort_key(NULL, &r, work->recipe.order, 0);
            work->places[index] = (uint64_t)1 << PLACE_SHIFT | 8 * (uint64_t)length;
        }
        return;
    }
    uint8_t *end = work->holding.room + place_offset(work->places[index + 1]);
    copy_bytes(end - 8 * (size_t)length, r.start, size, lane, lanes);
    if (lane > 0)
        return;
    for (uint8_t *spare = end - (8 * length - size); spare < end; spare++)
        *spare = 0;
    uint32_t whole = (uint32_t)(place_offset(work->places[index + 1] - maker.start) / 8);
    write_sort_key(add_item(&maker, whole, whole - length - 1) + 1, &r, work->recipe.order,
                   work->genome.n_contigs);
    items_end(&maker, index);
}

/* Sorted items lie far apart, so one that is to come is asked for now. */
SHARED uint64_t sorted_handle(const struct holding *holding, uint64_t index, uint32_t cache_lines)
{
    enum { AHEAD = 12, CACHE_LINE = 64 };
    const uint64_t *handles = holding->sorted.handles;
    index += holding->first;
    const uint8_t *later = item_bytes(handles[MIN_OF(index + AHEAD, holding->n_sorted - 1)]);
    for (size_t line = 0; line < cache_lines; line++)
        prefetch(later + line * CACHE_LINE);
    return handles[index];
}

SHARED void size_sorted_group(const struct work *work, uint32_t group)
{
    const struct holding *holding = &work->holding;
    uint64_t first = holding->first + (uint64_t)group * SORT_GROUP, size = 0;
    for (uint64_t i = first; i < MIN_OF(first + SORT_GROUP, holding->n_sorted); i++)
        size += item_size(holding->sorted.handles[i]);
    work->places[first / SORT_GROUP] = size;
}

SHARED const uint8_t *wrapped_record(uint64_t handle)
{
    return (const uint8_t *)item_payload(item_words(handle));
}

SHARED void size_sorted_item(const struct work *work, uint32_t index)
{
    const struct holding *holding = &work->holding;
    uint32_t size = holding->unwrap ? record_size(wrapped_record(sorted_handle(holding, index, 2)))
                                    : item_size(sorted_handle(holding, index, 0));
    work->places[index] = (uint64_t)1 << PLACE_SHIFT | size;
}

SHARED void gather_item(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    uint64_t handle = sorted_handle(&work->holding, index, 6), place = work->places[index];
    copy_bytes(take_place(work, place, lane),
               work->holding.unwrap ? wrapped_record(handle) : item_bytes(handle),
               (uint32_t)(work->places[index + 1] - place), lane, lanes);
}

/* A fence is the key of a page's first item, and the page's number. */
SHARED void make_fence(const struct work *work, uint32_t page)
{
    const struct holding *holding = &work->holding;
    uint64_t first = holding->first + holding->pages[page].first_item;
    const uint64_t *item = item_words(holding->sorted.handles[first]);
    uint32_t key_length = holding->kind >= KEYED_RECORDS ? item_key_length(item) : 1;
    struct item_maker maker = items_begin(work, page);
    uint64_t *fence = add_item(&maker, key_length + 2, key_length);
    if (fence) {
        fence[1] = holding->sorted.keys[first];
        for (uint32_t i = 2; i <= key_length; i++)
            fence[i] = item[i];
        fence[key_length + 1] = holding->first_page + page;
    }
    items_end(&maker, page);
}

/* Replaces a sorted fence's handle with its page's number. */
SHARED void read_fence(const struct work *work, uint32_t index)
{
    uint64_t *handle = &work->holding.sorted.handles[work->holding.first + index];
    *handle = *item_payload(item_words(*handle));
}

SHARED void list_page(const struct work *work, uint32_t index)
{
    const struct loaded_page *page = &work->holding.pages[index];
    const uint8_t *item = work->holding.room + page->offset;
    for (uint32_t i = 0; i < page->n_items; i++, item += record_size(item))
        list_item(work, page->first_item + i, item, work->holding.kind);
}

/* bounds[0] and bounds[1] are handles. Their places among the sorted items follow them, moved
 * back over those that they stay together with. */
SHARED void find_bounds(const struct work *work, uint32_t index)
{
    const struct holding *holding = &work->holding;
    const uint64_t *keys = holding->sorted.keys;
    for (int side = 0; side < 2; side++) {
        uint64_t place = holding->first + index;
        if (holding->sorted.handles[place] != holding->bounds[side])
            continue;
        while (place > 0 && keys[place - 1] == keys[place] &&
               stay_together(holding->kind, keys[place]))
            place--;
        holding->bounds[2 + side] = place;
    }
}

#endif
