/* Bases written as text: IUPAC letters of either case, with U as T. Each function may read a vector
 * past the letters that it is given. */
#ifndef BAMSIFT_CPU_LETTERS_H
#define BAMSIFT_CPU_LETTERS_H

#include "align/planes.h"

struct letter_kernels {
    /* How many bases the text begins with. Something else must follow them. */
    size_t (*count)(const char *text);
    /* These two may also write a vector's worth too many. N becomes `unknown`. */
    void (*encode)(uint8_t *to, const char *text, size_t length, uint8_t unknown);
    void (*pack)(const struct packed *to, const char *text, uint32_t length);
};

#endif
