/* Items: what a store holds and sorts. An item is a BAM record, or is *keyed*: 64-bit words, of
 * which the first gives its size as a record's does and the length of its key, and the next are
 * that key. No key is the beginning of a longer one.
 *
 * Items stay where they were put. What is sorted is two columns: their keys' first words, and their
 * handles. */
#ifndef BAMSIFT_STAGE_ITEMS_H
#define BAMSIFT_STAGE_ITEMS_H

#include "record/view.h"

enum item_kind {
    RECORDS_AS_GIVEN,
    RECORDS_BY_COORDINATE,
    KEYED_RECORDS, /* a record follows the key */
    KEYED_NOTES,
    HASHED_NOTES, /* with one word of HASH_BITS for a key */
};

enum { HASH_BITS = 33, TOGETHER_BIT = 62 };

/* Whether all the items whose keys begin with this word come back in one round. */
SHARED bool stay_together(enum item_kind kind, uint64_t key)
{
    return kind == HASHED_NOTES || (kind == KEYED_NOTES && key >> TOGETHER_BIT & 1);
}

/* Sorted items are dealt into batches in groups of this many. */
enum { SORT_GROUP = 16 };

struct item_columns {
    uint64_t *keys, *handles;
};

/* Items that lie end to end, at `offset` in the room that they were read back into. */
struct loaded_page {
    uint32_t offset, first_item, n_items;
};

/* The part of a pass's work that concerns stores. */
struct holding {
    enum item_kind kind;
    struct item_columns sorted;
    uint64_t n_sorted, first; /* the pass's item 0 is this far into them */
    bool continues;           /* the round before dealt the item at index -1 */
    bool unwrap;              /* gather the records without their keys */

    uint8_t *room; /* for new items; NULL while they are only being sized */
    struct item_columns made;

    const struct loaded_page *pages;
    uint64_t first_page;
    uint64_t *bounds;
};

/* A handle is an address with the item's size above it, which saves a cache miss for each. */
enum { ADDRESS_BITS = 48, LARGE_ITEM = 0xffff };

SHARED uint64_t make_handle(const void *item, uint32_t size)
{
    return (uint64_t)MIN_OF(size, (uint32_t)LARGE_ITEM) << ADDRESS_BITS | (uintptr_t)item;
}

SHARED const uint8_t *item_bytes(uint64_t handle)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): addresses ride through the sort as its values */
    return (const uint8_t *)(uintptr_t)(handle & (((uint64_t)1 << ADDRESS_BITS) - 1));
}

SHARED const uint64_t *item_words(uint64_t handle)
{
    return (const uint64_t *)item_bytes(handle);
}

SHARED uint32_t item_size(uint64_t handle)
{
    uint32_t size = (uint32_t)(handle >> ADDRESS_BITS);
    return size == LARGE_ITEM ? record_size(item_bytes(handle)) : size;
}

/* The rest are for keyed items, and count in words. */

SHARED uint64_t item_header(uint64_t length, uint64_t key_length)
{
    return key_length << 32 | (8 * length - 4);
}

SHARED uint32_t item_length(const uint64_t *item)
{
    return (uint32_t)item[0] / 8 + 1;
}

SHARED uint32_t item_key_length(const uint64_t *item)
{
    return (uint32_t)(item[0] >> 32);
}

SHARED const uint64_t *item_payload(const uint64_t *item)
{
    return item + 1 + item_key_length(item);
}

/* For items whose keys agree in their first `depth` words. */
SHARED bool item_precedes(const uint64_t *item, const uint64_t *other, uint32_t depth)
{
    for (uint32_t i = depth + 1, last = item_key_length(item); i <= last; i++)
        if (item[i] != other[i])
            return item[i] < other[i];
    return false;
}

#endif
