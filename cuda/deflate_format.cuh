/* The alphabets of DEFLATE (RFC 1951), for both the encoder and the decoder. */
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>

namespace codec
{

enum deflate_block_type { DEFLATE_STORED, DEFLATE_FIXED, DEFLATE_DYNAMIC };

constexpr uint32_t MIN_MATCH = 3, MAX_MATCH = 258, MAX_DISTANCE = 32768;
constexpr uint32_t END_OF_BLOCK = 256, FIRST_LENGTH_SYMBOL = 257;
constexpr uint32_t LITLEN_SYMBOLS = 288, DISTANCE_SYMBOLS = 32, PRECODE_SYMBOLS = 19;
constexpr uint32_t MAX_CODE_BITS = 15, MAX_PRECODE_BITS = 7;

/* The precode spells the lengths of the other two codes. Its last symbols stand for runs. */
constexpr uint32_t REPEAT_PREVIOUS = 16, REPEAT_FEW_ZEROS = 17, REPEAT_MANY_ZEROS = 18;

__device__ inline uint32_t repeat_extra_bits(uint32_t symbol)
{
    return symbol < REPEAT_PREVIOUS ? 0 : symbol == REPEAT_MANY_ZEROS ? 7 : symbol - 14;
}

__device__ inline uint32_t repeat_base(uint32_t symbol)
{
    return symbol < REPEAT_PREVIOUS ? 1 : symbol == REPEAT_MANY_ZEROS ? 11 : 3;
}

/* The order in which a header lists the precode: 16, 17, 18, 0, then outwards from 8. */
__device__ inline uint32_t precode_symbol_at(uint32_t place)
{
    if (place < 4)
        return (REPEAT_PREVIOUS + place) % PRECODE_SYMBOLS;
    return place % 2 ? 9 - place / 2 : 6 + place / 2;
}

/* A slot is a range of match lengths or distances that share a symbol; extra bits pick one. Length
 * slots count from FIRST_LENGTH_SYMBOL, and the last stands for MAX_MATCH alone. */
constexpr uint32_t LAST_LENGTH_SLOT = 28, LAST_DISTANCE_SLOT = 29;

__device__ inline uint32_t length_extra_bits(uint32_t slot)
{
    return slot < 4 || slot == LAST_LENGTH_SLOT ? 0 : slot / 4 - 1;
}

__device__ inline uint32_t length_base(uint32_t slot)
{
    if (slot == LAST_LENGTH_SLOT)
        return MAX_MATCH;
    return MIN_MATCH + (slot < 4 ? slot : (4 + slot % 4) << length_extra_bits(slot));
}

__device__ inline uint32_t distance_extra_bits(uint32_t slot)
{
    return slot < 2 ? 0 : slot / 2 - 1;
}

__device__ inline uint32_t distance_base(uint32_t slot)
{
    return 1 + (slot < 2 ? slot : (2 + slot % 2) << distance_extra_bits(slot));
}

struct slot_value {
    uint32_t slot, extra_bits, extra;
};

/* For lengths below MAX_MATCH. */
__device__ inline slot_value length_slot(uint32_t length)
{
    const uint32_t value = length - MIN_MATCH, bits = 29 - __clz(value | 4);
    return {4 * bits + (value >> bits), bits, value & ~(~0u << bits)};
}

__device__ inline slot_value distance_slot(uint32_t distance)
{
    const uint32_t value = distance - 1, bits = 30 - __clz(value | 2);
    return {2 * bits + (value >> bits), bits, value & ~(~0u << bits)};
}

__device__ inline uint32_t fixed_litlen_bits(uint32_t symbol)
{
    return symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
}

constexpr uint32_t FIXED_DISTANCE_BITS = 5;

} // namespace codec
