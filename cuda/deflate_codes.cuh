/* Makes each segment's codes and its DEFLATE header, and adds up its exact size. */
#pragma once

#include "deflate_huffman.cuh"

namespace codec
{

struct codes_space {
    huffman_builder builder;
    uint32_t counts[SYMBOLS], codewords[SYMBOLS];
    uint32_t precode_counts[WARP], precode[WARP];
    uint32_t run_starts[SYMBOLS / WARP]; /* a bit for each listed length, and one after them */
    uint32_t header[HEADER_WORDS + 1];
};

/* A precode symbol with the value of its extra bits. */
struct header_item {
    uint32_t symbol, extra;
};

constexpr uint32_t NO_SYMBOL = PRECODE_SYMBOLS;

/* What spells the length at `index`, judged from the run of equal lengths that it is in. Runs are
 * cut into the longest pieces; a piece is spelled at its first index, or if short at each. */
__device__ inline header_item item_at(const uint32_t *run_starts, uint32_t index, uint32_t length)
{
    const uint32_t up_to_here = WHOLE_WARP >> (31 - index % 32);
    uint32_t word = index / 32, bits = run_starts[word] & up_to_here;
    while (!bits)
        bits = run_starts[--word];
    const uint32_t begin = 32 * word + 31 - __clz(bits);
    for (word = index / 32, bits = run_starts[word] & ~up_to_here; !bits;)
        bits = run_starts[++word];
    const uint32_t end = 32 * word + __ffs(bits) - 1;

    if (length && index == begin)
        return {length, 0};
    const uint32_t longest = length ? 6 : 138;
    const uint32_t offset = (index - begin - (length != 0)) % longest;
    const uint32_t piece = min(end - index + offset, longest);
    const uint32_t symbol = length                                   ? REPEAT_PREVIOUS
                            : piece < repeat_base(REPEAT_MANY_ZEROS) ? REPEAT_FEW_ZEROS
                                                                     : REPEAT_MANY_ZEROS;
    if (piece < repeat_base(symbol))
        return {length, 0};
    return {offset ? NO_SYMBOL : symbol, offset ? 0 : piece - repeat_base(symbol)};
}

/* Returns the header's size in bits. */
__device__ inline uint32_t write_header(codes_space &space, bool is_final)
{
    const uint32_t lane = this_lane();
    uint32_t written = 0;
    const auto append_lanes = [&](uint32_t value, uint32_t bits) {
        const uint32_t end = written + running_sum(bits), at = end - bits;
        if (bits) {
            atomicOr(&space.header[at / 32], value << at % 32);
            atomicOr(&space.header[at / 32 + 1], __funnelshift_l(value, 0, at));
        }
        written = from_last_lane(end);
    };
    const auto up_to_last = [](bool used) { return 32u - __clz(__ballot_sync(WHOLE_WARP, used)); };

    const uint32_t litlens = END_OF_BLOCK + up_to_last(space.codewords[END_OF_BLOCK + lane]);
    const uint32_t distances = up_to_last(space.codewords[FIRST_DISTANCE_SYMBOL + lane]);
    const uint32_t listed = litlens + distances;
    const auto length_at = [&](uint32_t index) {
        const uint32_t symbol = index < litlens ? index : index - litlens + FIRST_DISTANCE_SYMBOL;
        return space.codewords[symbol] >> CODEWORD_LENGTH_SHIFT;
    };
    const auto item_of = [&](uint32_t index) {
        return index < listed ? item_at(space.run_starts, index, length_at(index))
                              : header_item{NO_SYMBOL, 0};
    };

    for (uint32_t first = 0; first <= listed; first += WARP) {
        const uint32_t i = first + lane;
        const bool starts = i == 0 || i >= listed || length_at(i) != length_at(i - 1);
        const uint32_t run_starts = __ballot_sync(WHOLE_WARP, starts);
        if (lane == 0)
            space.run_starts[first / WARP] = run_starts;
    }
    for (uint32_t i = lane; i <= HEADER_WORDS; i += WARP)
        space.header[i] = 0;
    space.precode_counts[lane] = space.precode[lane] = 0;
    __syncwarp();
    for (uint32_t i = lane; i < listed; i += WARP)
        atomicAdd(&space.precode_counts[item_of(i).symbol], 1);
    space.builder.build(space.precode_counts, PRECODE_SYMBOLS, MAX_PRECODE_BITS, space.precode);

    const uint32_t precode_length =
        lane < PRECODE_SYMBOLS ? space.precode[precode_symbol_at(lane)] >> CODEWORD_LENGTH_SHIFT
                               : 0;
    const uint32_t precodes = max(up_to_last(precode_length), 4u);
    append_lanes(is_final | DEFLATE_DYNAMIC << 1 | (litlens - FIRST_LENGTH_SYMBOL) << 3 |
                     (distances - 1) << 8 | (precodes - 4) << 13,
                 lane == 0 ? 17 : 0);
    append_lanes(precode_length, lane < precodes ? 3 : 0);
    for (uint32_t first = 0; first < listed; first += WARP) {
        const header_item item = item_of(first + lane);
        const uint32_t codeword = space.precode[item.symbol];
        const uint32_t length = codeword >> CODEWORD_LENGTH_SHIFT;
        append_lanes(low_bits(codeword, length) | item.extra << length,
                     length ? length + repeat_extra_bits(item.symbol) : 0);
    }
    __syncwarp();
    return written;
}

__device__ inline uint32_t symbol_extra_bits(uint32_t symbol)
{
    if (symbol >= FIRST_DISTANCE_SYMBOL)
        return distance_extra_bits(symbol - FIRST_DISTANCE_SYMBOL);
    return symbol >= FIRST_LENGTH_SYMBOL ? length_extra_bits(symbol - FIRST_LENGTH_SYMBOL) : 0;
}

/* A warp to each segment: the grid is blocks by MAX_SEGMENTS. */
static __global__ void __launch_bounds__(WARP) codes_kernel(block_group group)
{
    __shared__ codes_space space;
    block_work &work = group.work[blockIdx.x];
    if (blockIdx.y >= work.segment_count())
        return;
    segment_work &segment = work.segments[blockIdx.y];

    for (uint32_t i = this_lane(); i < SYMBOLS; i += WARP)
        space.counts[i] = segment.counts[i];
    space.builder.build(space.counts, LITLEN_SYMBOLS, MAX_CODE_BITS, space.codewords);
    space.builder.build(space.counts + FIRST_DISTANCE_SYMBOL, DISTANCE_SYMBOLS, MAX_CODE_BITS,
                        space.codewords + FIRST_DISTANCE_SYMBOL);
    const uint32_t header_bits = write_header(space, blockIdx.y + 1 == work.segment_count());

    uint32_t bits = 0;
    for (uint32_t i = this_lane(); i < SYMBOLS; i += WARP) {
        const uint32_t codeword = segment.codewords[i] = space.codewords[i];
        bits += space.counts[i] * ((codeword >> CODEWORD_LENGTH_SHIFT) + symbol_extra_bits(i));
    }
    for (uint32_t i = this_lane(); i < HEADER_WORDS; i += WARP)
        segment.header[i] = space.header[i];
    bits = sum_of_lanes(bits);
    if (this_lane() == 0) {
        segment.header_bits = header_bits;
        atomicAdd(&group.coded_bits[blockIdx.x], header_bits + bits);
    }
}

} // namespace codec
