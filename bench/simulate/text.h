/* Unchecked appends to a buffer known to be large enough; each returns the new end. With printf,
 * names and tags would cost more than the rest of a record. */
#ifndef SIMULATE_TEXT_H
#define SIMULATE_TEXT_H

#include <stdint.h>
#include <string.h>

#include "base/digits.h"

static inline char *put_bytes(char *out, const void *bytes, size_t size)
{
    memcpy(out, bytes, size);
    return out + size;
}

static inline char *put_text(char *out, const char *text)
{
    return put_bytes(out, text, strlen(text));
}

/* Little-endian, as everything in BAM. */
static inline char *put_integer(char *out, uint32_t value, int n_bytes)
{
    for (int i = 0; i < n_bytes; i++)
        out[i] = (char)(value >> 8 * i);
    return out + n_bytes;
}

#endif
