/* Smith-Waterman for short pairs. A few lanes own two pairs and keep a share of the queries in
 * registers, each lane a target base behind the one before. */
#pragma once

#include "align/traceback.h"
#include "score_cells.cuh"

namespace gpu
{

/* One of a group's two pairs. A missing one is empty. */
struct side {
    pair *owner;
    const uint8_t *query, *target;
    uint32_t query_length, target_length;

    __device__ side(const pair_set &set, const uint32_t *list, uint32_t size, uint32_t index)
        : owner(index < size ? set.pairs + list[index] : nullptr)
    {
        const pair p = owner ? *owner : pair{};
        query = pair_query(&set, &p);
        target = pair_target(&set, &p);
        query_length = p.query_length;
        target_length = p.target_length;
    }

    __device__ uint32_t selector(uint32_t at, uint32_t half) const
    {
        const uint32_t letter = at < query_length ? query[at] : BASE_N;
        return (letter_selector(letter, half) | !base_is_definite(letter) << 23) << 8 * half;
    }

    /* Bases before and after the target are ambiguous, and so cannot raise the best score. */
    __device__ uint32_t letter(uint32_t at) const
    {
        return at < target_length ? target[at] : BASE_N;
    }
};

/* Keeps only the two best scores. */
template <class cells, uint32_t LANES, uint32_t SHARE> class scorer
{
  public:
    static constexpr uint32_t STEP_WORDS = 0;

    __device__ explicit scorer(uint32_t *)
    {
    }

    __device__ void take(const uint32_t (&scores)[SHARE], uint32_t)
    {
#pragma unroll
        for (uint32_t k = 0; k < SHARE; k += 2)
            best = __vimax3_s16x2(best, scores[k], scores[min(k + 1, SHARE - 1)]);
    }

    __device__ void finish(const pair_set &, const scoring &, pair *own)
    {
        for (uint32_t distance = 1; distance < LANES; distance *= 2)
            best = __vmaxs2(best, __shfl_xor_sync(WHOLE_WARP, best, distance));
        if (own)
            own->result = best >> 16 * (threadIdx.x % 2) & 0xffff;
    }

  private:
    uint32_t best = 0;
};

/* Also writes every cell to the warp's matrix, in the order they are made, and follows the way
 * back. Where the best score lies is kept below it, in a key whose order is that of the tie rule.
 */
template <class cells, uint32_t LANES, uint32_t SHARE> class tracer
{
    using stored = typename cells::stored;
    static constexpr uint32_t A_WORD = sizeof(uint16_t) / sizeof(stored), STEP_BITS = 11;
    static constexpr uint32_t LAST_STEP = (1 << STEP_BITS) - 1, LAST_PLACE = 0xffff >> STEP_BITS;
    static_assert(LONGEST_SHORT_TARGET + LANES <= LAST_STEP && SHARE <= LAST_PLACE);

  public:
    static constexpr uint32_t STEP_WORDS = (SHARE + A_WORD - 1) / A_WORD * WARP;

    __device__ explicit tracer(uint32_t *matrix) : matrix(matrix)
    {
    }

    __device__ void take(const uint32_t (&scores)[SHARE], uint32_t step)
    {
        uint32_t *to = matrix + step * STEP_WORDS + threadIdx.x % WARP, low = 0, high = 0;
#pragma unroll
        for (uint32_t k = 0; k < SHARE; k++) {
            const uint32_t place = (LAST_PLACE - k) << STEP_BITS;
            low = max(low, scores[k] * 0x10000 + place);
            high = max(high, permute(scores[k], place, 0x3254));
            if (k % A_WORD == 0)
                to[k / A_WORD * WARP] =
                    A_WORD == 1 ? scores[k]
                                : permute(scores[k], scores[min(k + 1, SHARE - 1)], 0x6240);
        }
        keys[0] = max(keys[0], low + LAST_STEP - step);
        keys[1] = max(keys[1], high + LAST_STEP - step);
    }

    __device__ void finish(const pair_set &set, const scoring &s, pair *own)
    {
        const peak peaks[] = {group_peak(keys[0]), group_peak(keys[1])};
        __syncwarp();
        if (own) {
            const peak best = threadIdx.x % 2 ? peaks[1] : peaks[0];
            own->result = best.score;
            trace_pair(&set, own, best, &s, read, matrix);
        }
        __syncwarp();
    }

  private:
    uint32_t *matrix, keys[2] = {0, 0};

    __device__ static peak group_peak(uint32_t key)
    {
        const int32_t lane = threadIdx.x % LANES;
        peak best = {int32_t(key >> 16),
                     int32_t(lane * SHARE + LAST_PLACE - (key >> STEP_BITS & LAST_PLACE) + 1),
                     int32_t(LAST_STEP - (key & LAST_STEP)) - lane + 1};
        for (uint32_t distance = 1; distance < LANES; distance *= 2)
            best = better_peak(best, {__shfl_xor_sync(WHOLE_WARP, best.score, distance),
                                      __shfl_xor_sync(WHOLE_WARP, best.row, distance),
                                      __shfl_xor_sync(WHOLE_WARP, best.column, distance)});
        return best;
    }

    __device__ __forceinline__ static int32_t read(const void *matrix, int32_t row, int32_t column,
                                                   int32_t near)
    {
        if (row <= 0 || column <= 0)
            return 0;
        const uint32_t lane = (row - 1) / SHARE, k = (row - 1) % SHARE;
        const uint32_t word = (column - 1 + lane) * STEP_WORDS + k / A_WORD * WARP +
                              threadIdx.x % WARP / LANES * LANES + lane;
        const stored low =
            ((const stored *)matrix)[(2 * word + threadIdx.x % 2) * A_WORD + k % A_WORD];
        return near + stored(low - near);
    }
};

/* The score tables for a stretch of a group's two targets. Reading them from shared memory keeps
 * bounds and addresses out of the inner loop, whose limit is the integer pipe. */
template <uint32_t LANES> struct target_window {
    static constexpr uint32_t STEPS = 64;
    uint2 tables[STEPS + LANES];

    __device__ void load(const side &a, const side &b, const uint32_t *by_letter, uint32_t step)
    {
        __syncwarp();
#pragma unroll
        for (uint32_t done = 0; done < STEPS + LANES; done += LANES) {
            const uint32_t i = done + threadIdx.x % LANES, at = step + i - LANES;
            tables[i] = {by_letter[a.letter(at)], by_letter[b.letter(at)]};
        }
        __syncwarp();
    }
};

template <class cells, uint32_t LANES, uint32_t SHARE, class keeper>
__device__ void fill_matrices(const side &a, const side &b, const cells &rule,
                              const uint32_t *tables, target_window<LANES> &window, keeper &out)
{
    const uint32_t lane = threadIdx.x % LANES;
    uint32_t selectors[SHARE], kept[SHARE], down[SHARE];
#pragma unroll
    for (uint32_t k = 0; k < SHARE; k++) {
        selectors[k] = a.selector(lane * SHARE + k, 0) | b.selector(lane * SHARE + k, 1);
        kept[k] = rule.zero();
        down[k] = 0;
    }
    uint32_t longest = max(a.target_length, b.target_length);
    for (uint32_t distance = LANES; distance < WARP; distance *= 2)
        longest = max(longest, __shfl_xor_sync(WHOLE_WARP, longest, distance));

    uint32_t along = 0, corner = rule.zero();
    for (uint32_t step = 0, n_steps = longest + LANES - 1; step < n_steps;) {
        window.load(a, b, tables, step);
        const uint2 *next = window.tables + LANES - lane;
#pragma unroll 2
        for (const uint32_t end = min(step + window.STEPS, n_steps); step < end; step++) {
            const uint2 table = *next++;
            uint32_t diagonal = corner, scores[SHARE];
            corner = __shfl_up_sync(WHOLE_WARP, kept[SHARE - 1], 1, LANES);
            along = __shfl_up_sync(WHOLE_WARP, along, 1, LANES);
            if (lane == 0) {
                corner = rule.zero();
                along = 0;
            }
#pragma unroll
            for (uint32_t k = 0; k < SHARE; k++) {
                const uint32_t above = kept[k];
                scores[k] = rule.advance(selectors[k], permute(table.x, table.y, selectors[k]),
                                         diagonal, kept[k], down[k], along);
                diagonal = above;
            }
            out.take(scores, step);
        }
    }
}

} // namespace gpu
