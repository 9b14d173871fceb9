/* The CPU's half of portable.h. A batch and its counters belong to one thread at a time, so
 * nothing here is atomic. */
#ifndef BAMSIFT_BASE_PORTABLE_CPU_H
#define BAMSIFT_BASE_PORTABLE_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "bamsift reads BAM fields in place, which needs a little-endian processor"
#endif

#define SHARED static inline __attribute__((always_inline, unused))

SHARED uint32_t load_u32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

SHARED uint64_t load_u64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

SHARED uint64_t swap_bytes(uint64_t value)
{
    return __builtin_bswap64(value);
}

SHARED int count_ones(uint64_t value)
{
    return __builtin_popcountll(value);
}

/* Undefined for 0, as is trailing_zeros. */
SHARED int leading_zeros(uint64_t value)
{
    return __builtin_clzll(value);
}

SHARED int trailing_zeros(uint64_t value)
{
    return __builtin_ctzll(value);
}

SHARED void prefetch(const void *address)
{
    __builtin_prefetch(address);
}

/* Adds to a counter that neighbouring records are likely to share. */
SHARED void count_add(uint64_t *counter, uint64_t amount)
{
    *counter += amount;
}

/* Adds one to a histogram's bin, which neighbouring records may well not share. */
SHARED void count_one(uint64_t *counter)
{
    ++*counter;
}

/* Advances a cursor and returns where it stood. */
SHARED uint64_t claim(uint64_t *cursor, uint64_t amount)
{
    *cursor += amount;
    return *cursor - amount;
}

/* Sets a flag, and says whether it was clear. */
SHARED bool first_to_flag(uint32_t *flag)
{
    return (*flag)++ == 0;
}

/* The exception to the rule above: for words that other batches may be writing too. */
SHARED void set_bits(uint32_t *word, uint32_t bits)
{
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

SHARED void keep_largest(uint64_t *largest, uint64_t value)
{
    if (value > *largest)
        *largest = value;
}

SHARED void copy_bytes(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t lane,
                       uint32_t lanes)
{
    (void)lane, (void)lanes;
    memcpy(to, from, size);
}

/* The rest are for a whole warp working on one item. */

/* The value of the lane `distance` below, or this lane's own where there is none. */
SHARED int32_t lane_below(int32_t value, uint32_t distance)
{
    (void)distance;
    return value;
}

SHARED int32_t lane_last(int32_t value)
{
    return value;
}

/* Makes each lane's writes visible to the others. */
SHARED void lanes_meet(void)
{
}

#endif
