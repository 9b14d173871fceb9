/* What code shared by cc and nvcc needs from its compiler. Shared code is the common subset of C11
 * and C++17. Loops that take (lane, lanes) are split among GPU threads; the CPU passes (0, 1). */
#ifndef BAMSIFT_BASE_PORTABLE_H
#define BAMSIFT_BASE_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Loads are whole words, so every buffer ends in this many spare bytes. */
enum { BUFFER_PADDING = 64 };

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __CUDACC__
#include "base/portable_gpu.h"
#else
#include "base/portable_cpu.h"
#endif

SHARED uint32_t load_u16(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8;
}

SHARED int32_t load_i32(const uint8_t *at)
{
    return (int32_t)load_u32(at);
}

SHARED void store_u16(uint8_t *at, uint32_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

SHARED void store_u32(uint8_t *at, uint32_t value)
{
    store_u16(at, value);
    store_u16(at + 2, value >> 16);
}

SHARED uint32_t saturate_u32(uint64_t value)
{
    return (uint32_t)MIN_OF(value, UINT32_MAX);
}

SHARED int64_t clamp_i64(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : MIN_OF(value, high);
}

SHARED uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

SHARED int bit_width(uint64_t value)
{
    return value ? 64 - leading_zeros(value) : 0;
}

#endif
