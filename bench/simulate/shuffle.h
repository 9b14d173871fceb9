/* A random order of the numbers below `count`, computed in either direction without a table. */
#ifndef SIMULATE_SHUFFLE_H
#define SIMULATE_SHUFFLE_H

#include "random.h"

/* A four-round Feistel network on the next even number of bits, repeated until it lands below
 * `count`. Running the rounds backwards undoes it. */
static inline int64_t shuffle(uint64_t seed, int64_t count, int64_t number, bool undo)
{
    int half_bits = (65 - __builtin_clzll((uint64_t)count)) / 2;
    uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    uint64_t key = random_stream(seed, FOR_ORDER, 0).state;
    uint64_t halves[2] = {(uint64_t)number & mask, (uint64_t)number >> half_bits};
    do {
        for (int step = 0; step < 4; step++) {
            int round = undo ? 3 - step : step;
            struct random random = {key + (halves[round & 1] << 2) + round};
            halves[~round & 1] ^= random_bits(&random) & mask;
        }
        number = (int64_t)(halves[1] << half_bits | halves[0]);
    } while (number >= count);
    return number;
}

#endif
