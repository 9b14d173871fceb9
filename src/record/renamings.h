/* The read groups and programs of one input that have other IDs in the merged header. */
#ifndef BAMSIFT_RECORD_RENAMINGS_H
#define BAMSIFT_RECORD_RENAMINGS_H

#include "record/name_set.h"

/* After it come `count` words that place the new IDs, in bytes from its start; the words of a name
 * set of the old tags, in BAM's form but for the NUL; and the new IDs. */
struct renamings {
    uint32_t count, mask;
};

/* NULL if the ID stays. `size` includes the tag's NUL. */
SHARED const uint8_t *renamed_id(const uint8_t *list, const uint8_t *tag, uint32_t size)
{
    const struct renamings *head = (const struct renamings *)list;
    const uint32_t *places = (const uint32_t *)(head + 1);
    const struct name_set old_tags = {head->count ? places + head->count : NULL, head->mask, 0};
    int32_t number = name_set_find(&old_tags, tag, size - 1);
    return number == NOT_IN_SET ? NULL : list + places[number];
}

#endif
