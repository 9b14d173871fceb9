/* A 32-bit word for each of several problems: a vector on the CPU, and on the GPU a thread's own
 * register. Code written with C's operators and these few functions serves both. */
#ifndef BAMSIFT_ALIGN_WORDS_H
#define BAMSIFT_ALIGN_WORDS_H

#include "base/portable.h"

#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#define WORD_LANE(value, lane) (value)
enum { WORD_LANES = 1 };
typedef uint32_t word;

SHARED word load_word(const uint32_t *at)
{
    return *at;
}

SHARED void store_word(uint32_t *at, word value)
{
    *at = value;
}

/* All ones where the word is 0. */
SHARED word where_zero(word value)
{
    return value ? 0 : UINT32_MAX;
}

/* All ones if a plane has that bit, which is below 8. Choosing a byte by a dot product takes the
 * work from the integer pipe, which is the busy one. */
SHARED word plane_bit(const word *planes, uint32_t plane, uint32_t bit)
{
    word bytes = __byte_perm(__byte_perm(planes[0], planes[1], 0x40),
                             __byte_perm(planes[2], planes[3], 0x40), 0x5410);
    return __dp4a((int)(bytes >> bit & 0x01010101), (int)(0xffu << 8 * plane), 0);
}

/* The 32 bits from bit `shift` of `low` on, where `shift` is below 32. */
#define FUNNEL(low, high, shift) __funnelshift_r(low, high, shift)

#else
#if defined(__AVX512BW__)
#define VECTOR_SIZE 64
#elif defined(__AVX2__)
#define VECTOR_SIZE 32
#else
#define VECTOR_SIZE 16
#endif
#define UNROLLED _Pragma("GCC unroll 32")
#define WORD_LANE(value, lane) (value)[lane]
enum { WORD_LANES = VECTOR_SIZE / 4 };
typedef uint32_t word __attribute__((vector_size(VECTOR_SIZE)));
typedef int32_t signed_word __attribute__((vector_size(VECTOR_SIZE), may_alias));

SHARED word load_word(const uint32_t *at)
{
    word value;
    memcpy(&value, at, sizeof value);
    return value;
}

SHARED void store_word(uint32_t *at, word value)
{
    memcpy(at, &value, sizeof value);
}

SHARED word where_zero(word value)
{
    return (word)(value == 0);
}

SHARED word plane_bit(const word *planes, uint32_t plane, uint32_t bit)
{
    return (word)((signed_word)(planes[plane] << (31 - bit)) >> 31);
}

#define FUNNEL(low, high, shift) ((low) >> (shift) | (high) << 1 << (31 - (shift)))
#endif

SHARED word same_word(uint32_t value)
{
    word none = {0};
    return none + value;
}

/* Of one value from each lane of a warp. */
SHARED int32_t lanes_largest(int32_t value, uint32_t lanes)
{
    for (uint32_t distance = 1; distance < lanes; distance *= 2) {
        int32_t other = lane_below(value, distance);
        value = MAX_OF(value, other);
    }
    return lane_last(value);
}

#endif
