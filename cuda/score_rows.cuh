/* Smith-Waterman a row at a time. Each lane of a warp has a few neighbouring columns, and gaps
 * along the row come from a running maximum across the lanes. */
#pragma once

#include "align/rows.h"
#include "align/sweep.h"

namespace gpu
{

constexpr int32_t LANE_COLUMNS = 8;
static_assert(LANE_COLUMNS * WARP == SWEEP_PIECE && ROW_PIECE % LANE_COLUMNS == 0);

/* By query letter and target letter. All of a block's threads fill it. */
struct step_table {
    int8_t of[(LETTER_UNKNOWN + 1) * 16];

    __device__ void fill(const scoring &s)
    {
        for (uint32_t i = threadIdx.x; i < sizeof of; i += blockDim.x)
            of[i] = substitution_score(&s, i / 16, i % 16);
        __syncthreads();
    }
};

SHARED int32_t from_left(int32_t value, uint32_t distance)
{
    return __shfl_sync(WHOLE_WARP, value, threadIdx.x - distance);
}

/* Adds a signed byte. As a dot product, that takes nothing from the integer pipe. */
SHARED int32_t add_byte(int32_t to, uint2 bytes, uint32_t index)
{
    return __dp4a(int32_t(index < 4 ? bytes.x : bytes.y), 1 << 8 * (index % 4), to);
}

/* A lane's target letters. Those past the end are harmless. */
SHARED uint2 load_letters(const uint8_t *at)
{
    return {load_u32(at) & 0x0f0f0f0f, load_u32(at + 4) & 0x0f0f0f0f};
}

/* One lane's columns. */
struct row_share {
    int32_t scores[LANE_COLUMNS], gaps[LANE_COLUMNS];

    __device__ void load(const int32_t *from_scores, const int32_t *from_gaps)
    {
#pragma unroll
        for (uint32_t k = 0; k < LANE_COLUMNS; k += 4) {
            *(int4 *)&scores[k] = *(const int4 *)&from_scores[k];
            *(int4 *)&gaps[k] = *(const int4 *)&from_gaps[k];
        }
    }

    __device__ void store(int32_t *to_scores, int32_t *to_gaps) const
    {
#pragma unroll
        for (uint32_t k = 0; k < LANE_COLUMNS; k += 4) {
            *(int4 *)&to_scores[k] = *(const int4 *)&scores[k];
            *(int4 *)&to_gaps[k] = *(const int4 *)&gaps[k];
        }
    }

    /* The last score of the lane to the left, which for the first lane is the last lane. */
    __device__ int32_t neighbour() const
    {
        return from_left(scores[LANE_COLUMNS - 1], 1);
    }

    /* Moves down a row, which may begin at any lane and go round; `rank` is this lane's place in
     * it. `inside` has a byte of ones for each column that counts. `carried` brings each lane its
     * corner, and the first one the gap along the row; each leaves its own for the right. Returns
     * the best score. */
    __device__ int32_t advance(const step_table &steps, uint32_t letter, uint2 letters,
                               uint2 inside, int32_t rank, const scoring &s, edge &carried)
    {
        const int32_t first_step = -s.open - s.extend;
        int32_t diagonal = carried.corner, along = rank ? 0 : carried.along, best = 0;
#pragma unroll
        for (uint32_t k = 0; k < LANE_COLUMNS; k++) {
            const int32_t above = scores[k];
            const int32_t step = steps.of[add_byte(16 * letter, letters, k)];
            gaps[k] = __viaddmax_s32_relu(gaps[k], -s.extend, above + first_step);
            scores[k] = __viaddmax_s32(diagonal, step, gaps[k]) & add_byte(0, inside, k);
            along = __viaddmax_s32(along, -s.extend, scores[k]);
            best = max(best, scores[k]);
            diagonal = above;
        }
#pragma unroll
        for (int32_t distance = 1; distance < (int32_t)WARP; distance *= 2)
            along = __viaddmax_s32(from_left(along, rank >= distance ? distance : 0),
                                   -s.extend * LANE_COLUMNS * distance, along);
        int32_t arriving = from_left(along, 1);
        arriving = rank ? arriving : carried.along;
        carried = {diagonal, along};
#pragma unroll
        for (uint32_t k = 0; k < LANE_COLUMNS; k++) {
            arriving = __viaddmax_s32(arriving, -s.extend, scores[k]);
            scores[k] = __viaddmax_s32(arriving, -s.open, scores[k]) & add_byte(0, inside, k);
        }
        return best;
    }

    /* A gap from the left may make an earlier column equal to the lane's best, but never to the
     * best of all. */
    __device__ void raise(peak &best, int32_t score, int32_t index, int32_t column) const
    {
        if (score <= best.score)
            return;
        best = {score, index + 1, column + LANE_COLUMNS};
#pragma unroll
        for (int32_t k = LANE_COLUMNS - 2; k >= 0; k--)
            best.column = scores[k] == score ? column + k + 1 : best.column;
    }
} __attribute__((aligned(16)));

/* Marks the lane's columns from `first` to `end`, counted from its own first. */
SHARED uint2 columns_between(int32_t first, int32_t end)
{
    const auto from = [](int32_t column) {
        return __funnelshift_lc(0, UINT32_MAX, 8 * __vimin_s32_relu(column, 4));
    };
    return {from(first) & ~from(end), from(first - 4) & ~from(end - 4)};
}

} // namespace gpu
