#include "record/name_set.h"

#include <stdlib.h>

static size_t entry_words(size_t length)
{
    return 2 + round_up(length, 4) / 4;
}

int name_set_build(struct name_set *set, char *const *names, size_t count)
{
    size_t used = (size_t)1 << bit_width(2 * count), total = used;
    for (size_t i = 0; i < count; i++)
        total += entry_words(strlen(names[i]));
    uint32_t *words =
        total <= UINT32_MAX ? calloc(total * sizeof *words + BUFFER_PADDING, 1) : NULL;
    *set = (struct name_set){words, (uint32_t)used - 1, total * sizeof *words};
    for (size_t i = 0; words && i < count; i++) {
        uint32_t *entry = words + used, length = (uint32_t)strlen(names[i]);
        entry[0] = (uint32_t)i;
        entry[1] = length;
        uint32_t slot = name_set_slot(set, memcpy(entry + 2, names[i], length), length);
        words[slot] = words[slot] ? words[slot] : (uint32_t)used;
        used += entry_words(length);
    }
    return words ? 0 : -1;
}
