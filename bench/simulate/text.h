/* Unchecked appends to a buffer known to be large enough; each returns the new end. With printf,
 * names and tags would cost more than the rest of a record. */
#ifndef SIMULATE_TEXT_H
#define SIMULATE_TEXT_H

#include <stdint.h>
#include <string.h>

static inline char *put_bytes(char *out, const void *bytes, size_t size)
{
    memcpy(out, bytes, size);
    return out + size;
}

static inline char *put_text(char *out, const char *text)
{
    return put_bytes(out, text, strlen(text));
}

/* The number in decimal, then one more character. */
static inline char *put_number(char *out, uint32_t number, char suffix)
{
    char *end = out + 1;
    for (uint32_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > out; number /= 10)
        *--digit = (char)('0' + number % 10);
    *end = suffix;
    return end + 1;
}

/* Little-endian, as everything in BAM. */
static inline char *put_integer(char *out, uint32_t value, int n_bytes)
{
    for (int i = 0; i < n_bytes; i++)
        out[i] = (char)(value >> 8 * i);
    return out + n_bytes;
}

#endif
