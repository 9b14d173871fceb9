/* Allocation for a short-lived tool: running out of memory ends it. */
#ifndef SIMULATE_ALLOCATE_H
#define SIMULATE_ALLOCATE_H

#include <err.h>
#include <htslib/kstring.h>
#include <stdlib.h>

static inline void *must_have(void *allocation)
{
    if (!allocation)
        errx(EXIT_FAILURE, "out of memory");
    return allocation;
}

/* Makes room for `size` more bytes and returns where they go; the length is left alone. */
static inline char *reserve(kstring_t *buffer, size_t size)
{
    return must_have(ks_resize(buffer, buffer->l + size) == 0 ? buffer->s + buffer->l : NULL);
}

#endif
