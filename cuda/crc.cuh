/* CRC-32 of one BGZF block, by one warp.
 *
 * A CRC is linear. The warp reads rows of 512 bytes and keeps a remainder for each column of four
 * bytes, as if all other bytes were zero; at the end it moves each remainder to the end of the data
 * and adds them. Polynomials are bit-reversed: the top bit is x^0. */
#pragma once

#include "codec_lanes.cuh"

namespace codec
{

constexpr uint32_t CRC_POLYNOMIAL = 0xedb88320, CRC_ONE = 0x80000000;
constexpr uint32_t CRC_ROW = WARP * sizeof(uint4);

/* Five bits of a remainder pick a lane, so the tables live in registers and shuffles read them. */
constexpr uint32_t CRC_DIGIT_BITS = 5, CRC_DIGITS = 7;

__host__ __device__ constexpr uint32_t crc_times_x(uint32_t a)
{
    return a >> 1 ^ (a & 1 ? CRC_POLYNOMIAL : 0);
}

__host__ __device__ constexpr uint32_t crc_multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (; b; b <<= 1, a = crc_times_x(a))
        product ^= b & CRC_ONE ? a : 0;
    return product;
}

struct crc_tables {
    uint32_t row_forward[CRC_DIGITS][WARP]; /* each value of each digit, moved on by a row */
    uint32_t bytes_back[2 * CRC_ROW];       /* x^(-8 i) */
};

constexpr crc_tables make_crc_tables()
{
    crc_tables tables = {};
    uint32_t row = CRC_ONE, back = CRC_ONE;
    for (uint32_t bit = 0; bit < 8 * CRC_ROW; bit++)
        row = crc_times_x(row);
    for (uint32_t digit = 0; digit < CRC_DIGITS; digit++)
        for (uint32_t value = 0; value < WARP; value++)
            tables.row_forward[digit][value] = crc_multiply(value << digit * CRC_DIGIT_BITS, row);
    for (uint32_t &power : tables.bytes_back) {
        power = back;
        for (int bit = 0; bit < 8; bit++)
            back = back & CRC_ONE ? (back ^ CRC_POLYNOMIAL) << 1 | 1 : back << 1;
    }
    return tables;
}

static __device__ const crc_tables CRC_TABLES = make_crc_tables();

/* Every lane gets the result. Reads the aligned 16-byte units that the data touches. */
__device__ inline uint32_t warp_crc(const uint8_t *data, uint32_t size)
{
    const uint32_t begin = (uintptr_t)data % sizeof(uint4), end = begin + size;
    const uint32_t column = this_lane() * sizeof(uint4);
    uint32_t forward[CRC_DIGITS], remainders[4] = {};
#pragma unroll
    for (uint32_t digit = 0; digit < CRC_DIGITS; digit++)
        forward[digit] = CRC_TABLES.row_forward[digit][this_lane()];

    const auto add_word = [&](uint32_t &remainder, uint32_t word) {
        word ^= remainder;
        remainder = 0;
#pragma unroll
        for (uint32_t digit = 0; digit < CRC_DIGITS; digit++)
            remainder ^= __shfl_sync(WHOLE_WARP, forward[digit], word >> digit * CRC_DIGIT_BITS);
    };
    const auto load = [&](uint32_t row) { return *(const uint4 *)(data - begin + row + column); };
    /* Starting from all ones is the same as inverting the first four bytes, present or not. */
    const auto add_edge_row = [&](uint32_t row) {
        const uint4 unit = row + column < end ? load(row) : uint4{};
        const uint32_t words[] = {unit.x, unit.y, unit.z, unit.w};
#pragma unroll
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t at = row + column + 4 * i;
            const uint32_t word = (words[i] & bytes_before(at, end)) ^ bytes_before(at, begin + 4);
            add_word(remainders[i], word & ~bytes_before(at, begin));
        }
    };

    add_edge_row(0);
    uint32_t row = CRC_ROW;
    constexpr uint32_t ROWS_IN_FLIGHT = 4;
    for (; row + ROWS_IN_FLIGHT * CRC_ROW <= end; row += ROWS_IN_FLIGHT * CRC_ROW) {
        uint4 units[ROWS_IN_FLIGHT];
#pragma unroll
        for (uint32_t i = 0; i < ROWS_IN_FLIGHT; i++)
            units[i] = load(row + i * CRC_ROW);
#pragma unroll
        for (const uint4 &unit : units) {
            add_word(remainders[0], unit.x);
            add_word(remainders[1], unit.y);
            add_word(remainders[2], unit.z);
            add_word(remainders[3], unit.w);
        }
    }
    for (; row < end; row += CRC_ROW)
        add_edge_row(row);

    uint32_t crc = 0;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++)
        crc ^= crc_multiply(remainders[i], CRC_TABLES.bytes_back[row + column + 4 * i - end]);
    for (uint32_t step = 1; step < WARP; step *= 2)
        crc ^= __shfl_xor_sync(WHOLE_WARP, crc, step);
    return ~crc;
}

} // namespace codec
