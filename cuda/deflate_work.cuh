/* What the encoder's kernels hand to each other about one block. */
#pragma once

#include "codec_lanes.cuh"
#include "deflate_format.cuh"
#include "record/block.h"

namespace codec
{

/* A match may copy from any earlier slice, but ends within its own, so that slices can be parsed
 * and packed side by side. That costs about 0.4% in size. */
constexpr uint32_t SLICE_SIZE = 1024, SLICES = BLOCK_MAX_SIZE / SLICE_SIZE;

/* A segment is a run of slices that becomes one DEFLATE block, with codes of its own. */
constexpr uint32_t MAX_SEGMENTS = 16;

/* Both alphabets, end to end. */
constexpr uint32_t FIRST_DISTANCE_SYMBOL = LITLEN_SYMBOLS;
constexpr uint32_t SYMBOLS = LITLEN_SYMBOLS + DISTANCE_SYMBOLS, BYTE_VALUES = 256;

/* A token packs the byte at a position with the match that starts there, if any. */
constexpr uint32_t LONGEST_TOKEN = 256;

__device__ inline uint32_t make_token(uint32_t byte, uint32_t length, uint32_t distance)
{
    return byte | (length - 1) << 8 | (distance - 1) << 16;
}

__device__ inline uint32_t token_byte(uint32_t token)
{
    return token & 0xff;
}

/* 1 for a literal. */
__device__ inline uint32_t token_length(uint32_t token)
{
    return (token >> 8 & 0xff) + 1;
}

__device__ inline uint32_t token_distance(uint32_t token)
{
    return (token >> 16) + 1;
}

/* The tokens of all slices, interleaved by memory sector: the search writes along one slice, and
 * later kernels read across them, a thread to each. */
struct token_grid {
    static constexpr uint32_t SECTOR_TOKENS = 8;
    alignas(32) uint32_t sectors[SLICE_SIZE / SECTOR_TOKENS][SLICES][SECTOR_TOKENS];

    __device__ uint32_t *at(uint32_t slice, uint32_t index)
    {
        return &sectors[index / SECTOR_TOKENS][slice][index % SECTOR_TOKENS];
    }
};

/* A thread loads a batch at a time, and the next while it works on it. */
constexpr uint32_t BATCH_TOKENS = 16;

struct token_batch {
    uint32_t tokens[BATCH_TOKENS];

    __device__ void load(token_grid &grid, uint32_t slice, uint32_t batch)
    {
#pragma unroll
        for (uint32_t i = 0; i < BATCH_TOKENS; i += 4) {
            const uint4 four = *(const uint4 *)grid.at(slice, batch * BATCH_TOKENS + i);
            tokens[i] = four.x, tokens[i + 1] = four.y, tokens[i + 2] = four.z;
            tokens[i + 3] = four.w;
        }
    }
};

/* Calls visit(token) for the first `count` tokens of a slice. */
template <typename visitor>
__device__ inline void for_each_token(token_grid &grid, uint32_t slice, uint32_t count,
                                      visitor visit)
{
    token_batch next = {};
    if (count)
        next.load(grid, slice, 0);
    for (uint32_t first = 0; first < count; first += BATCH_TOKENS) {
        const token_batch batch = next;
        if (first + BATCH_TOKENS < count)
            next.load(grid, slice, first / BATCH_TOKENS + 1);
#pragma unroll
        for (uint32_t i = 0; i < BATCH_TOKENS; i++)
            if (first + i < count)
                visit(batch.tokens[i]);
    }
}

/* Prices are estimated sizes, in quarters of a bit. */
constexpr uint32_t PRICE_OF_BIT = 4, MAX_SYMBOL_PRICE = 14 * PRICE_OF_BIT;

/* Of a symbol seen `count` times among `total`. No codeword is shorter than a bit. */
__device__ inline uint32_t symbol_price(uint32_t count, uint32_t total)
{
    const float bits = __log2f(total + 1.f) - __log2f(count + .5f);
    return min((uint32_t)(PRICE_OF_BIT * fmaxf(bits, 1) + .5f), MAX_SYMBOL_PRICE);
}

/* The type, the three counts, the precode, and a precode symbol for each codeword length. */
constexpr uint32_t HEADER_WORDS = (17 + 3 * PRECODE_SYMBOLS + MAX_PRECODE_BITS * SYMBOLS) / 32 + 1;

/* A codeword, first bit lowest, with its length above it. */
constexpr uint32_t CODEWORD_LENGTH_SHIFT = 16;

struct segment_work {
    uint8_t literal_prices[BYTE_VALUES]; /* a first guess */
    uint16_t counts[SYMBOLS];
    uint32_t codewords[SYMBOLS];
    uint32_t header[HEADER_WORDS], header_bits;
};

struct block_work {
    /* The search leaves a token at every position; the parse keeps those that it chooses. */
    token_grid grid;
    union {
        /* For finding segments: the bytes of each slice that no good match covers. */
        alignas(uint4) uint16_t likely_literals[SLICES][BYTE_VALUES];
        /* For the parse: a bit for each position, set where the match beats the literal. */
        uint16_t choices[SLICE_SIZE / BATCH_TOKENS][SLICES];
    };
    uint16_t token_counts[SLICES];
    uint64_t segment_starts; /* a bit for each slice */
    segment_work segments[MAX_SEGMENTS];

    __device__ uint32_t segment_count() const
    {
        return __popcll(segment_starts);
    }

    __device__ uint32_t segment_of(uint32_t slice) const
    {
        return __popcll(segment_starts << (SLICES - 1 - slice)) - 1;
    }
};

/* The blocks of one launch, which has a thread block for each. */
struct block_group {
    const uint8_t *plain;
    const uint32_t *cuts;
    block_work *work;
    uint32_t *coded_bits; /* the size of each one's DEFLATE stream */

    __device__ const uint8_t *data(uint32_t block) const
    {
        return plain + cuts[block];
    }

    __device__ uint32_t size(uint32_t block) const
    {
        return cuts[block + 1] - cuts[block];
    }

    __device__ uint32_t slices(uint32_t block) const
    {
        return (size(block) + SLICE_SIZE - 1) / SLICE_SIZE;
    }
};

} // namespace codec
