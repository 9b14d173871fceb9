/* Cuts a block into segments where its bytes change in kind. In long reads, bases, qualities and
 * tags each run for kilobytes, and separate codes for them save up to a sixth of the size. */
#pragma once

#include "deflate_work.cuh"

namespace codec
{

/* What a new segment must save to pay for its header, in bits. */
constexpr float SEGMENT_COST = 600;

/* The bits it takes to say which of a + b things are the a. */
__device__ inline float mixing_bits(uint32_t a, uint32_t b)
{
    const auto n_log_n = [](float n) { return n * __log2f(fmaxf(n, 1)); };
    return n_log_n(a + b) - n_log_n(a) - n_log_n(b);
}

/* A warp to each block, and eight byte values to each lane. Also guesses the literals' prices. */
static __global__ void __launch_bounds__(WARP) segment_kernel(block_group group)
{
    constexpr uint32_t VALUES = BYTE_VALUES / WARP;
    block_work &work = group.work[blockIdx.x];
    const uint32_t slices = group.slices(blockIdx.x);
    uint32_t counts[VALUES] = {}, total = 0, segment = 0;
    uint64_t starts = 1;

    const auto end_segment = [&] {
#pragma unroll
        for (uint32_t i = 0; i < VALUES; i++) {
            work.segments[segment].literal_prices[this_lane() * VALUES + i] =
                symbol_price(counts[i], total);
            counts[i] = 0;
        }
        total = 0;
        segment++;
    };
    const auto load = [&](uint32_t slice) {
        return ((const uint4 *)work.likely_literals[min(slice, slices - 1)])[this_lane()];
    };

    uint4 next = load(0), after_next = load(1);
    for (uint32_t slice = 0; slice < slices; slice++) {
        const uint32_t pairs[] = {next.x, next.y, next.z, next.w};
        next = after_next;
        after_next = load(slice + 2);
        uint32_t added[VALUES], added_total = 0;
        float within_values = 0;
#pragma unroll
        for (uint32_t i = 0; i < VALUES; i++) {
            added[i] = pairs[i / 2] >> i % 2 * 16 & 0xffff;
            added_total += added[i];
            within_values += mixing_bits(counts[i], added[i]);
        }
        added_total = sum_of_lanes(added_total);
        const float saving = mixing_bits(total, added_total) - sum_of_lanes(within_values);
        if (__any_sync(WHOLE_WARP, saving > SEGMENT_COST) && segment + 1 < MAX_SEGMENTS) {
            end_segment();
            starts |= 1ull << slice;
        }
#pragma unroll
        for (uint32_t i = 0; i < VALUES; i++)
            counts[i] += added[i];
        total += added_total;
    }
    end_segment();
    if (this_lane() == 0) {
        work.segment_starts = starts;
        group.coded_bits[blockIdx.x] = 0;
    }
}

} // namespace codec
