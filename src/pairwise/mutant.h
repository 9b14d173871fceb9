/* Inside `mutant`. A task's letters count from 0, and its `details` are problems. */
#ifndef BAMSIFT_PAIRWISE_MUTANT_H
#define BAMSIFT_PAIRWISE_MUTANT_H

#include "align/offsets.h"
#include "pairwise/run.h"

#define MUTANT_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZ-"

/* A decimal times a power of ten that makes it whole, so that sums are exact. */
typedef __int128 exact;

struct problem {
    exact values[N_PAIR_CLASSES];  /* of a pair of letters, negated if the minimum is wanted */
    long double unit;              /* what the score is, times this, in those values */
    uint32_t a_letters, b_letters; /* a bit for each that occurs */

    exact gains[MOST_RANKS];
    exact best;
    uint32_t offset, position;
    uint8_t letter;
};

/* mutant_read.c */
task_step take_problems;

#endif
