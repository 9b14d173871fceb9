/* Smith-Waterman cells, two pairs to a register as 16-bit halves. A byte permutation looks up both
 * substitution scores: its two sources hold a byte for each of A, C, G and T against each pair's
 * target base, and a query column is its selector. */
#pragma once

#include "align/pairs.h"

namespace gpu
{

__host__ __device__ inline uint32_t both_halves(int32_t value)
{
    return (value & 0xffff) * 0x10001u;
}

/* Unlike __byte_perm, this honours the bit of each nibble that asks for a byte's sign. */
SHARED uint32_t permute(uint32_t low, uint32_t high, uint32_t selector)
{
    uint32_t result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
    return result;
}

/* The byte that selects a sign-extended score. Any other letter gets the sign twice: a score that
 * is never positive, which is all that the columns past a query's end need. */
SHARED uint32_t letter_selector(uint32_t letter, uint32_t half)
{
    const bool definite = base_is_definite(letter);
    const uint32_t byte = (definite ? __ffs((int)letter) - 1 : 0) + 4 * half;
    return byte * 0x11 | (definite ? 0x80 : 0x88);
}

/* For any scoring and any letters. `kept` is a cell's score. */
class general_cells
{
  public:
    using stored = int16_t;

    explicit general_cells(const scoring &s)
        : extend(both_halves(-s.extend)), first_step(both_halves(-s.open - s.extend))
    {
    }

    __device__ static int32_t table_bias(const scoring &)
    {
        return 0;
    }

    __device__ uint32_t zero() const
    {
        return 0;
    }

    /* Bits 23 and 31 of a column mark ambiguous bases, whose scores become -1 by an OR. */
    __device__ uint32_t advance(uint32_t column, uint32_t step, uint32_t diagonal, uint32_t &kept,
                                uint32_t &down, uint32_t &along) const
    {
        kept = __vimax_s16x2_relu(
            __viaddmax_s16x2(diagonal, step | permute(column, 0, 0xbbaa), down), along);
        const uint32_t opened = __vadd2(kept, first_step);
        down = __viaddmax_s16x2(down, extend, opened);
        along = __viaddmax_s16x2(along, extend, opened);
        return kept;
    }

  private:
    uint32_t extend, first_step;
};

/* Up to 2,047, a whole number and the half-precision multiple of 2^-24 have the same bits. So the
 * plain additions go to the floating-point pipe, and leave the integer one to the maxima.
 * `kept` is a cell's score less the cost of opening a gap, which the table adds back. */
class quick_cells
{
  public:
    /* With the scorings that suit, neighbouring cells differ by less than this can hold. */
    using stored = int8_t;

    explicit quick_cells(const scoring &s)
        : extend(both_halves(-s.extend)), first_step(both_halves(0x8000 | (s.open + s.extend)))
    {
    }

    __device__ static bool suits(const scoring &s, uint32_t query_length)
    {
        const int32_t bias = table_bias(s);
        return s.mismatch <= bias && s.match + bias <= INT8_MAX && s.match * query_length <= 2047;
    }

    __device__ static int32_t table_bias(const scoring &s)
    {
        return s.open + s.extend;
    }

    __device__ uint32_t zero() const
    {
        return first_step;
    }

    /* A gap along opens only after a match or mismatch, so that it need not wait for the score.
     * No path is lost: two gaps that touch cost the same in the other order. */
    __device__ uint32_t advance(uint32_t, uint32_t step, uint32_t diagonal, uint32_t &kept,
                                uint32_t &down, uint32_t &along) const
    {
        const uint32_t matched = add(diagonal, step);
        const uint32_t score = __vimax3_s16x2(matched, down, along);
        kept = add(score, first_step);
        down = __viaddmax_s16x2_relu(down, extend, kept);
        along = __viaddmax_s16x2_relu(along, extend, add(matched, first_step));
        return score;
    }

  private:
    uint32_t extend, first_step;

    __device__ static uint32_t add(uint32_t a, uint32_t b)
    {
        uint32_t sum;
        asm("add.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
        return sum;
    }
};

} // namespace gpu
