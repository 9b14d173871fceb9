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
    int8_t of[LETTER_UNKNOWN + 1][16];

    __device__ void fill(const scoring &s)
    {
        for (uint32_t i = threadIdx.x; i < sizeof of; i += blockDim.x)
            of[i / 16][i % 16] = substitution_score(&s, i / 16, i % 16);
        __syncthreads();
    }
};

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

    /* Moves down a row. `inside` has a bit for each column that counts. `carried` comes to the
     * first lane from the left, and each lane leaves its own for the right. Returns the best score.
     */
    __device__ int32_t advance(const int8_t *steps, uint64_t letters, uint32_t inside,
                               const scoring &s, edge &carried)
    {
        const bool first_lane = threadIdx.x % WARP == 0;
        int32_t diagonal = lane_below(scores[LANE_COLUMNS - 1], 1), best = 0;
        int32_t along = first_lane ? carried.along : 0;
        diagonal = first_lane ? carried.corner : diagonal;
#pragma unroll
        for (uint32_t k = 0; k < LANE_COLUMNS; k++) {
            const int32_t above = scores[k];
            gaps[k] = __viaddmax_s32_relu(gaps[k], -s.extend, above - s.open - s.extend);
            scores[k] = __viaddmax_s32(diagonal, steps[letters >> 8 * k & 15], gaps[k]);
            scores[k] = inside >> k & 1 ? scores[k] : 0;
            along = __viaddmax_s32(along, -s.extend, scores[k]);
            best = max(best, scores[k]);
            diagonal = above;
        }
#pragma unroll
        for (int32_t distance = 1; distance < (int32_t)WARP; distance *= 2)
            along = __viaddmax_s32(lane_below(along, distance), -s.extend * LANE_COLUMNS * distance,
                                   along);
        int32_t arriving = lane_below(along, 1);
        arriving = first_lane ? carried.along : arriving;
        carried = {diagonal, along};
#pragma unroll
        for (uint32_t k = 0; k < LANE_COLUMNS; k++) {
            arriving = __viaddmax_s32(arriving, -s.extend, scores[k]);
            if (inside >> k & 1)
                scores[k] = __viaddmax_s32(arriving, -s.open, scores[k]);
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

/* The bits of the lane's columns from `first` to `end`, counted from its own first. */
SHARED uint32_t columns_between(int32_t first, int32_t end)
{
    return (1u << min(max(end, 0), LANE_COLUMNS)) - 1 & ~0u << min(max(first, 0), LANE_COLUMNS);
}

} // namespace gpu
