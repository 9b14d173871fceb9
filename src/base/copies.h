/* Many small copies to one stretch of memory, put off so that threads can share them. */
#ifndef BAMSIFT_BASE_COPIES_H
#define BAMSIFT_BASE_COPIES_H

#include <stdint.h>

#include "base/team.h"

struct copies {
    struct copy {
        const uint8_t *from;
        uint8_t *to;
        size_t size;
    } * list;
    size_t count, capacity;
};

/* `to` is where the one before ended. Fails only for want of memory. The caller frees `list`. */
CHECKED int copies_add(struct copies *copies, uint8_t *to, const uint8_t *from, size_t size);
void copies_make(struct copies *copies, struct team *team);

#endif
