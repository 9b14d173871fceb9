/* The encoder's sliding window, in shared memory, and the measuring of matches in it. */
#pragma once

#include "deflate_work.cuh"

namespace codec
{

struct span {
    uint32_t begin, end;
};

/* A ring of the block's bytes by their position, whatever their alignment in memory was. */
struct window {
    static constexpr uint32_t WORDS = MAX_DISTANCE / 4;
    /* The first words are repeated after the last, so that so many can be read from any start. */
    static constexpr uint32_t RUN_WORDS = 16;
    /* While one slice is searched the ring already holds the next, and a run more. */
    static constexpr uint32_t REACH = MAX_DISTANCE - 2 * SLICE_SIZE - 4 * RUN_WORDS;

    alignas(uint4) uint32_t words[WORDS + RUN_WORDS];

    __device__ void put(uint32_t position, uint32_t word)
    {
        const uint32_t index = position / 4 % WORDS;
        words[index] = word;
        if (index < RUN_WORDS)
            words[WORDS + index] = word;
    }

    __device__ const uint32_t *run_at(uint32_t position) const
    {
        return &words[position / 4 % WORDS];
    }

    /* The bytes around `position` that equal those `distance` before them, within `bounds`. */
    __device__ span match(uint32_t position, uint32_t distance, span bounds) const
    {
        const uint32_t unit = position - position % UNIT;
        const uint4 here = differences(unit, distance);
        const uint4 before = {bytes_before(unit, position), bytes_before(unit + 4, position),
                              bytes_before(unit + 8, position), bytes_before(unit + 12, position)};

        uint4 ahead = {here.x & ~before.x, here.y & ~before.y, here.z & ~before.z,
                       here.w & ~before.w};
        uint32_t last = unit;
#pragma unroll 1
        while (none(ahead) & (last + UNIT < bounds.end))
            ahead = differences(last += UNIT, distance);

        uint4 behind = {here.x & before.x, here.y & before.y, here.z & before.z, here.w & before.w};
        uint32_t first = unit;
#pragma unroll 1
        while (none(behind) & (first > bounds.begin))
            behind = differences(first -= UNIT, distance);

        return {max(first + UNIT - equal_at_end(behind), bounds.begin),
                min(last + equal_at_start(ahead), bounds.end)};
    }

    static constexpr uint32_t UNIT = sizeof(uint4);

  private:
    /* A byte is zero where the aligned unit agrees with its source. */
    __device__ uint4 differences(uint32_t unit, uint32_t distance) const
    {
        const uint4 own = *(const uint4 *)run_at(unit);
        const uint32_t *source = run_at(unit - distance), shift = 8 * -distance;
        return {own.x ^ __funnelshift_r(source[0], source[1], shift),
                own.y ^ __funnelshift_r(source[1], source[2], shift),
                own.z ^ __funnelshift_r(source[2], source[3], shift),
                own.w ^ __funnelshift_r(source[3], source[4], shift)};
    }

    __device__ static bool none(uint4 d)
    {
        return !(d.x | d.y | d.z | d.w);
    }

    __device__ static uint32_t equal_at_start(uint4 d)
    {
        const uint32_t word = d.x ? d.x : d.y ? d.y : d.z ? d.z : d.w;
        return (d.x ? 0 : d.y ? 4 : d.z ? 8 : 12) + (uint32_t)__clz(__brev(word)) / 8;
    }

    __device__ static uint32_t equal_at_end(uint4 d)
    {
        const uint32_t word = d.w ? d.w : d.z ? d.z : d.y ? d.y : d.x;
        return (d.w ? 0 : d.z ? 4 : d.y ? 8 : 12) + (uint32_t)__clz(word) / 8;
    }
};

/* Brings a word of the block into the window in two steps, so that nobody waits for memory. */
struct word_in_transit {
    uint32_t position, low, high;

    __device__ void fetch(const uint8_t *data, uint32_t size)
    {
        const uint32_t *words = (const uint32_t *)(data - (uintptr_t)data % 4 + position);
        if (position < size) {
            low = __ldg(words);
            high = __ldg(words + 1);
        }
    }

    /* Bytes past the end become zeros, so that the output cannot depend on the next block. */
    __device__ void put(window &history, const uint8_t *data, uint32_t size) const
    {
        const uint32_t word = __funnelshift_r(low, high, 8 * (uint32_t)(uintptr_t)data);
        history.put(position, word & bytes_before(position, size));
    }
};

} // namespace codec
