/* Writes finished BGZF blocks, end to end. Their sizes are known by now, so each goes straight to
 * its place. */
#pragma once

#include "crc.cuh"
#include "deflate_work.cuh"

namespace codec
{

constexpr uint32_t FRAME_SIZE = BLOCK_HEADER_SIZE + BLOCK_FOOTER_SIZE, STORED_HEADER_SIZE = 5;
static_assert(BLOCK_WRITE_SIZE + STORED_HEADER_SIZE + FRAME_SIZE <= BLOCK_MAX_SIZE,
              "a stored block always fits");

/* Writes the gzip header and footer around a stream, by one warp. */
__device__ inline void write_frame(uint8_t *block, uint32_t stream_size, const uint8_t *data,
                                   uint32_t size)
{
    const uint32_t lane = this_lane();
    const uint64_t footer = warp_crc(data, size) | (uint64_t)size << 32;
    /* Magic, method and flags; no time; unknown system; the BC subfield, and its value. */
    const uint64_t header = lane < 8    ? 0x04088b1f
                            : lane < 16 ? 0x000243420006ff00
                                        : stream_size + FRAME_SIZE - 1;
    if (lane < BLOCK_HEADER_SIZE)
        block[lane] = header >> lane % 8 * 8;
    if (lane < BLOCK_FOOTER_SIZE)
        block[BLOCK_HEADER_SIZE + stream_size + lane] = footer >> lane * 8;
}

/* By the whole thread block. */
__device__ inline void write_stored(uint8_t *block, const uint8_t *data, uint32_t size)
{
    uint8_t *const stream = block + BLOCK_HEADER_SIZE;
    const uint64_t header = 1 | DEFLATE_STORED << 1 | (uint64_t)(~size << 16 | size) << 8;
    if (threadIdx.x < STORED_HEADER_SIZE)
        stream[threadIdx.x] = header >> threadIdx.x * 8;
    copy_vectors(stream + STORED_HEADER_SIZE, data, size, threadIdx.x, blockDim.x);
    if (threadIdx.x < WARP)
        write_frame(block, STORED_HEADER_SIZE + size, data, size);
}

constexpr uint32_t STORE_THREADS = 128;

/* Level 0. */
static __global__ void __launch_bounds__(STORE_THREADS)
    store_kernel(const uint8_t *plain, const uint32_t *cuts, uint8_t *packed, uint32_t *ends)
{
    const auto start_of = [&](uint32_t block) {
        return cuts[block] - cuts[0] + block * (FRAME_SIZE + STORED_HEADER_SIZE);
    };
    const uint32_t block = blockIdx.x;
    write_stored(packed + start_of(block), plain + cuts[block], cuts[block + 1] - cuts[block]);
    if (threadIdx.x == 0)
        ends[block] = start_of(block + 1);
}

/* One thread's part of a stream. It stores each word that it completes, with zeros for any earlier
 * part's bits; once all have done so, each adds the bits that it has left over. */
class bit_writer
{
  public:
    __device__ bit_writer(uint32_t *words, uint32_t position)
        : word(words + position / 32), used(position % 32)
    {
    }

    /* Up to 32 bits. */
    __device__ void put(uint32_t value, uint32_t bits)
    {
        pending |= value << used;
        if (used + bits >= 32) {
            *word++ = pending;
            pending = __funnelshift_l(value, 0, used);
        }
        used = (used + bits) % 32;
    }

    __device__ void add_leftover() const
    {
        if (used)
            atomicOr(word, pending);
    }

  private:
    uint32_t *word, used, pending = 0;
};

/* Calls put(value, bits) for all that this thread's slice adds to the stream. */
template <typename sink>
__device__ inline void spell_slice(block_work &work, const uint32_t *codewords, uint32_t slices,
                                   sink put)
{
    const uint32_t slice = threadIdx.x;
    if (slice >= slices)
        return;
    const auto put_symbol = [&](uint32_t symbol, uint32_t extra, uint32_t extra_bits) {
        const uint32_t codeword = codewords[symbol], length = codeword >> CODEWORD_LENGTH_SHIFT;
        put(low_bits(codeword, CODEWORD_LENGTH_SHIFT) | extra << length, length + extra_bits);
    };

    if (work.segment_starts >> slice & 1) {
        const segment_work &segment = work.segments[work.segment_of(slice)];
        const uint32_t *const header = segment.header, bits = segment.header_bits;
        for (uint32_t done = 0; done < bits; done += 32)
            put(__ldg(header + done / 32), min(bits - done, 32u));
    }
    for_each_token(work.grid, slice, work.token_counts[slice], [&](uint32_t token) {
        const bool is_match = token_length(token) > 1;
        const slot_value length = length_slot(max(token_length(token), MIN_MATCH));
        put_symbol(is_match ? FIRST_LENGTH_SYMBOL + length.slot : token, length.extra,
                   length.extra_bits);
        if (is_match) {
            const slot_value distance = distance_slot(token_distance(token));
            put_symbol(FIRST_DISTANCE_SYMBOL + distance.slot, distance.extra, distance.extra_bits);
        }
    });
    if (slice + 1 == slices || work.segment_starts >> (slice + 1) & 1)
        put_symbol(END_OF_BLOCK, 0, 0);
}

/* The sum over the threads before this one, of two warps. */
__device__ inline uint32_t sum_before(uint32_t value, uint32_t &first_warp_sum)
{
    static_assert(SLICES == 2 * WARP, "only the second warp has a warp before it");
    const uint32_t sum = running_sum(value);
    if (threadIdx.x == WARP - 1)
        first_warp_sum = sum;
    __syncthreads();
    return sum - value + (threadIdx.x < WARP ? 0 : first_warp_sum);
}

/* A thread to each slice. The first block starts at `*previous_end`, or at 0 if that is null. */
static __global__ void __launch_bounds__(SLICES)
    pack_kernel(block_group group, const uint32_t *previous_end, uint8_t *packed, uint32_t *ends)
{
    __shared__ uint32_t codewords[MAX_SEGMENTS][SYMBOLS], first_warp_bits;
    const auto stream_size_of = [&](uint32_t block) {
        return min((group.coded_bits[block] + 7) / 8, STORED_HEADER_SIZE + group.size(block));
    };
    uint32_t start = 0;
    for (uint32_t block = this_lane(); block < blockIdx.x; block += WARP)
        start += FRAME_SIZE + stream_size_of(block);
    start = sum_of_lanes(start) + (previous_end ? *previous_end : 0);
    const uint32_t size = group.size(blockIdx.x), stream_size = stream_size_of(blockIdx.x);
    if (threadIdx.x == 0)
        ends[blockIdx.x] = start + FRAME_SIZE + stream_size;
    if (stream_size == STORED_HEADER_SIZE + size)
        return write_stored(packed + start, group.data(blockIdx.x), size);

    block_work &work = group.work[blockIdx.x];
    for (uint32_t s = 0, segments = work.segment_count(); s < segments; s++)
        for (uint32_t i = threadIdx.x; i < SYMBOLS; i += SLICES)
            codewords[s][i] = work.segments[s].codewords[i];
    __syncthreads();
    const uint32_t *const own_codewords = codewords[work.segment_of(threadIdx.x)];
    const uint32_t slices = group.slices(blockIdx.x);
    uint32_t own_bits = 0;
    spell_slice(work, own_codewords, slices, [&](uint32_t, uint32_t bits) { own_bits += bits; });

    /* The words that hold the stream reach into this block's frame, but no further. */
    uint8_t *const stream = packed + start + BLOCK_HEADER_SIZE;
    const uint32_t skew = (uintptr_t)stream % 4;
    uint32_t *const words = (uint32_t *)(stream - skew);
    bit_writer writer(words, 8 * skew + sum_before(own_bits, first_warp_bits));
    spell_slice(work, own_codewords, slices,
                [&](uint32_t value, uint32_t bits) { writer.put(value, bits); });
    if (threadIdx.x == 0)
        words[(8 * skew + group.coded_bits[blockIdx.x]) / 32] = 0;
    __syncthreads();
    writer.add_leftover();
    __syncthreads();
    if (threadIdx.x < WARP)
        write_frame(packed + start, stream_size, group.data(blockIdx.x), size);
}

} // namespace codec
