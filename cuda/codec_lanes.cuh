/* Steps that the lanes of a warp take together, in both the encoder and the decoder. */
#pragma once

#include "base/portable.h"

namespace codec
{

__device__ inline uint32_t this_lane()
{
    return threadIdx.x % WARP;
}

/* For 0 to 31 bits. */
__device__ inline uint32_t low_bits(uint32_t value, uint32_t bits)
{
    return value & ~(~0u << bits);
}

/* A mask of the bytes of the word at `at` that lie before `limit`. */
__device__ inline uint32_t bytes_before(int at, int limit)
{
    return __funnelshift_lc(~0u, 0, 8 * max(limit - at, 0));
}

/* The sum over this lane and those before it. */
__device__ inline uint32_t running_sum(uint32_t value)
{
#pragma unroll
    for (uint32_t step = 1; step < WARP; step *= 2) {
        const uint32_t before = __shfl_up_sync(WHOLE_WARP, value, step);
        value += this_lane() >= step ? before : 0;
    }
    return value;
}

/* The greatest value of this lane and those before it. */
__device__ inline uint32_t running_max(uint32_t value)
{
#pragma unroll
    for (uint32_t step = 1; step < WARP; step *= 2)
        value = max(value, __shfl_up_sync(WHOLE_WARP, value, step));
    return value;
}

template <typename number> __device__ inline number sum_of_lanes(number value)
{
#pragma unroll
    for (uint32_t step = 1; step < WARP; step *= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, step);
    return value;
}

__device__ inline uint32_t max_of_lanes(uint32_t value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(WHOLE_WARP, value);
#else
    return __shfl_sync(WHOLE_WARP, running_max(value), WARP - 1);
#endif
}

__device__ inline uint32_t from_last_lane(uint32_t value)
{
    return __shfl_sync(WHOLE_WARP, value, WARP - 1);
}

/* As copy_bytes, but 16 bytes a store, which pays for whole blocks. It copies as thread `rank` of
 * `threads` (at least 16). Writes only its own range, but reads whole words: up to 3 bytes before
 * the source and 4 after it. */
__device__ inline void copy_vectors(uint8_t *__restrict__ to, const uint8_t *__restrict__ from,
                                    uint32_t size, uint32_t rank, uint32_t threads)
{
    const uint32_t head = min(size, (uint32_t)(-(uintptr_t)to % sizeof(uint4)));
    const uint32_t vectors = (size - head) / sizeof(uint4), tail = head + vectors * sizeof(uint4);
    const uint32_t skew = (uintptr_t)(from + head) % 4;
    const uint32_t *words = (const uint32_t *)(from + head - skew);

    if (rank < head)
        to[rank] = from[rank];
#pragma unroll 4
    for (uint32_t i = rank; i < vectors; i += threads) {
        const uint32_t *w = words + 4 * i;
        ((uint4 *)(to + head))[i] = make_uint4(
            __funnelshift_r(w[0], w[1], 8 * skew), __funnelshift_r(w[1], w[2], 8 * skew),
            __funnelshift_r(w[2], w[3], 8 * skew), __funnelshift_r(w[3], w[4], 8 * skew));
    }
    if (tail + rank < size)
        to[tail + rank] = from[tail + rank];
}

} // namespace codec
