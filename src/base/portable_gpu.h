/* The GPU's half of portable.h; portable_cpu.h says what each function is for. */
#ifndef BAMSIFT_BASE_PORTABLE_GPU_H
#define BAMSIFT_BASE_PORTABLE_GPU_H

#include <cuda_runtime.h>
#include <stdint.h>

#define SHARED [[maybe_unused]] static __device__ __forceinline__

constexpr uint32_t WARP = 32, WHOLE_WARP = 0xffffffffu;

/* GPUs fault on misaligned words, so take the aligned ones on either side. */
SHARED uint32_t load_u32(const uint8_t *at)
{
    uint32_t skew = (uintptr_t)at & 3;
    const uint32_t *words = (const uint32_t *)(at - skew);
    return __funnelshift_r(words[0], words[1], 8 * skew);
}

SHARED uint64_t load_u64(const uint8_t *at)
{
    return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

SHARED uint64_t swap_bytes(uint64_t value)
{
    return (uint64_t)__byte_perm((uint32_t)value, 0, 0x0123) << 32 |
           __byte_perm((uint32_t)(value >> 32), 0, 0x0123);
}

SHARED int count_ones(uint64_t value)
{
    return __popcll(value);
}

SHARED int leading_zeros(uint64_t value)
{
    return __clzll((long long)value);
}

SHARED int trailing_zeros(uint64_t value)
{
    return __ffsll((long long)value) - 1;
}

SHARED void prefetch(const void *)
{
}

SHARED uint64_t claim(uint64_t *cursor, uint64_t amount)
{
    return atomicAdd((unsigned long long *)cursor, amount);
}

/* Atomics on one address take turns, so lanes that share a counter send one sum. */
SHARED void count_add(uint64_t *counter, uint64_t amount)
{
#if __CUDA_ARCH__ >= 800
    if (amount < UINT32_MAX / WARP) {
        uint32_t peers = __match_any_sync(__activemask(), (uintptr_t)counter);
        amount = __reduce_add_sync(peers, (uint32_t)amount);
        if (threadIdx.x % WARP != (uint32_t)__ffs(peers) - 1)
            return;
    }
#endif
    if (amount)
        claim(counter, amount);
}

SHARED void count_one(uint64_t *counter)
{
    uint32_t peers = __match_any_sync(__activemask(), (uintptr_t)counter);
    if (threadIdx.x % WARP == (uint32_t)__ffs(peers) - 1)
        claim(counter, __popc(peers));
}

SHARED bool first_to_flag(uint32_t *flag)
{
    return atomicExch(flag, 1) == 0;
}

SHARED void set_bits(uint32_t *word, uint32_t bits)
{
    atomicOr(word, bits);
}

SHARED void keep_largest(uint64_t *largest, uint64_t value)
{
    if (value > *largest)
        atomicMax((unsigned long long *)largest, value);
}

SHARED void copy_bytes(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t lane,
                       uint32_t lanes)
{
    uint32_t head = min(size, (uint32_t)(0 - (uintptr_t)to) & 3), tail = size - (size - head) % 4;
    for (uint32_t i = lane; i < head; i += lanes)
        to[i] = from[i];
    for (uint32_t i = head + 4 * lane; i < tail; i += 4 * lanes)
        *(uint32_t *)(to + i) = load_u32(from + i);
    for (uint32_t i = tail + lane; i < size; i += lanes)
        to[i] = from[i];
}

SHARED int32_t lane_below(int32_t value, uint32_t distance)
{
    return __shfl_up_sync(WHOLE_WARP, value, distance);
}

SHARED int32_t lane_last(int32_t value)
{
    return __shfl_sync(WHOLE_WARP, value, WARP - 1);
}

SHARED void lanes_meet()
{
    __syncwarp();
}

#endif
