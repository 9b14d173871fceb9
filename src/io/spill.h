/* Bytes put aside for later in the run: in memory up to a limit, and then in a temporary file. The
 * file has no name, so nothing is left of it however the process ends. */
#ifndef BAMSIFT_IO_SPILL_H
#define BAMSIFT_IO_SPILL_H

#include <stdint.h>

#include "base/error.h"

struct spill {
    const char *folder;
    uint64_t in_memory; /* the first this many bytes are */
    uint64_t size;
    int descriptors[2]; /* 0 until needed */
};

/* One thread at a time. */
CHECKED int spill_append(struct spill *spill, const uint8_t *bytes, size_t size,
                         struct error *error);
CHECKED int spill_read(const struct spill *spill, uint64_t offset, uint8_t *bytes, size_t size,
                       struct error *error);
void spill_close(struct spill *spill);

#endif
