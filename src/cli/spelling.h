/* Guessing which name a mistyped word was meant to be. */
#ifndef BAMSIFT_CLI_SPELLING_H
#define BAMSIFT_CLI_SPELLING_H

#include <stddef.h>

struct guess {
    const char *word;
    size_t length;
    const char *best; /* NULL until a name comes close enough */
    size_t slips;     /* between the two */
};

/* `name` must outlive the guess. */
void consider_name(struct guess *guess, const char *name);

#endif
