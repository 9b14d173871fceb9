/* Small random streams. Every fragment and read has its own, named by a key, so that any thread
 * can make any record without knowing what came before it. */
#ifndef SIMULATE_RANDOM_H
#define SIMULATE_RANDOM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* Keeps the streams of one seed apart. */
enum purpose {
    FOR_GENOME,
    FOR_ORDER,
    FOR_KIND,
    FOR_PLACE,
    FOR_READS,
    FOR_NAME,
    FOR_CIGAR,
    FOR_BASES
};

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline struct random random_stream(uint64_t seed, enum purpose purpose, uint64_t index)
{
    struct random random = {seed};
    random.state = random_bits(&random) ^ (index << 4 | purpose);
    return (struct random){random_bits(&random)};
}

/* Both limits are included. */
static inline int random_between(struct random *random, int low, int high)
{
    return low + (int)((random_bits(random) >> 32) * (uint64_t)(high - low + 1) >> 32);
}

/* Above 0 and at most 1, so that its logarithm is finite. */
static inline double random_unit(struct random *random)
{
    return (double)((random_bits(random) >> 11) + 1) * 0x1p-53;
}

static inline bool random_chance(struct random *random, double probability)
{
    return random_unit(random) <= probability;
}

/* Bases before the next event: one draw per event is far cheaper than one per base. */
static inline int random_wait(struct random *random, double rate)
{
    double wait = -log(random_unit(random)) / rate;
    return wait < 1e9 ? (int)wait : 1000000000;
}

/* Close to a standard normal, and never beyond 3.5: a sum of four uniform numbers. */
static inline double random_normal(struct random *random)
{
    uint64_t bits = random_bits(random);
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return ((double)sum / 65536 - 2) * sqrt(3);
}

#endif
