/* Sorting's share of the passes. Records stay where they were held while their keys and addresses
 * are sorted, and are then gathered once. */
#ifndef BAMSIFT_STAGE_ORDER_H
#define BAMSIFT_STAGE_ORDER_H

#include "stage/emit.h"

enum { COORDINATE_POSITION_BITS = 33 };

/* Contig (none last), position, then forward before reverse. */
SHARED uint64_t coordinate_key(const struct record *r, int32_t n_contigs)
{
    uint64_t contig = (uint64_t)(r->contig < 0 ? n_contigs : r->contig);
    return contig << COORDINATE_POSITION_BITS | (uint64_t)((uint32_t)r->position + 1) << 1 |
           !!(r->flag & BAM_FREVERSE);
}

SHARED void key_record(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    work->keys[index] = coordinate_key(&r, work->genome.n_contigs);
    work->addresses[index] = (uintptr_t)r.start;
}

SHARED const uint8_t *sorted_record(const struct work *work, uint64_t index)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): addresses ride through the sort as its values */
    return (const uint8_t *)(uintptr_t)work->addresses[index];
}

SHARED void size_sorted_group(const struct work *work, uint32_t group)
{
    uint64_t first = (uint64_t)group * SORT_GROUP, size = 0;
    for (uint64_t i = first; i < MIN_OF(first + SORT_GROUP, work->n_sorted); i++)
        size += record_size(sorted_record(work, i));
    work->places[group] = size;
}

SHARED void size_sorted_record(const struct work *work, uint32_t index)
{
    work->places[index] = (uint64_t)1 << PLACE_SHIFT | record_size(sorted_record(work, index));
}

SHARED void gather_record(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    enum { AHEAD = 8, CACHE_LINE = 64, LINES = 6 };
    const uint8_t *later = sorted_record(work, MIN_OF((uint64_t)index + AHEAD, work->n_sorted - 1));
    for (size_t line = 0; line < LINES; line++)
        prefetch(later + line * CACHE_LINE);
    const uint8_t *record = sorted_record(work, index);
    copy_bytes(take_place(work, work->places[index], lane), record, record_size(record), lane,
               lanes);
}

#endif
