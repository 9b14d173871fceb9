/* Smith-Waterman within a band, a warp to a pair. */
#include "align/banded.h"
#include "score.cuh"
#include "score_rows.cuh"

/* A row that is narrow enough goes round a ring in shared memory. */
constexpr int32_t RING_COLUMNS = 512;

struct row_sweeper {
    const uint8_t *query, *target;
    const gpu::step_table &steps;
    const scoring &costs;
    int32_t *ring;
};

SHARED void place_passing_row(const row_sweeper *sweeper, band_row *row)
{
    if (row->span.end - row->span.first <= RING_COLUMNS - 2 * ROW_PIECE)
        *row = {sweeper->ring, sweeper->ring + RING_COLUMNS, RING_COLUMNS - 1, row->span};
}

SHARED void advance_band_row(const row_sweeper *sweeper, const band_row *above, const band_row *row,
                             int32_t index, bool locate, peak *best)
{
    using namespace gpu;
    const int8_t *steps = sweeper->steps.of[sweeper->query[index]];
    int32_t start = row->span.first & -LANE_COLUMNS;
    const bool has_corner = start > above->span.first && start <= above->span.end;
    edge carried = {has_corner ? above->scores[start - 1 & above->mask] : 0, 0};
    while (start < row->span.end) {
        const int32_t at = start + int32_t(threadIdx.x % WARP) * LANE_COLUMNS;
        row_share cells = {};
        if (at < above->span.end)
            cells.load(above->scores + (at & above->mask), above->gaps + (at & above->mask));
        const int32_t score = cells.advance(
            steps, at < row->span.end ? load_u64(sweeper->target + at) : 0,
            columns_between(row->span.first - at, row->span.end - at), sweeper->costs, carried);
        if (locate)
            cells.raise(*best, score, index, at);
        else
            best->score = max(best->score, score);
        __syncwarp();
        if (at < row->span.end)
            cells.store(row->scores + (at & row->mask), row->gaps + (at & row->mask));
        start += SWEEP_PIECE;
        if (start < row->span.end)
            carried = {lane_last(carried.corner), lane_last(carried.along)};
    }
    __syncwarp();
}

namespace gpu
{
namespace
{

constexpr uint32_t BANDED_THREADS = 64;

/* Takes the pairs whose scratch begins from `first` to `end`. */
template <bool TRACED>
__global__ void __launch_bounds__(BANDED_THREADS)
    banded_kernel(const __grid_constant__ pair_set set, const __grid_constant__ scoring s,
                  pair_lists lists, uint8_t *scratch, uint64_t first, uint64_t end)
{
    __shared__ step_table steps;
    __shared__ __align__(16) int32_t rings[BANDED_THREADS / WARP][2 * RING_COLUMNS];
    steps.fill(s);
    const uint32_t member = thread_number() / WARP;
    if (member >= lists.census->sizes[BANDED_LIST])
        return;
    const uint32_t index = lists.list(BANDED_LIST)[member];
    const uint64_t offset = lists.scratch_offsets[index];
    if (offset < first || offset >= end)
        return;
    pair *own = &set.pairs[index];
    const row_sweeper sweeper = {pair_query(&set, own), pair_target(&set, own), steps, s,
                                 rings[threadIdx.x / WARP]};
    align_banded_pair(&set, own, &s, &sweeper, (int32_t *)(scratch + (offset - first)), TRACED,
                      threadIdx.x % WARP, WARP);
}

} // namespace

void align_banded(queue *q, const pair_set &set, const scoring &s, const pair_lists &lists,
                  const pair_census &census, bool traced)
{
    const uint64_t round = matrix_budget(), total = census.scratch_size;
    uint8_t *scratch =
        (uint8_t *)reserve(q, q->matrices, min(total, round + census.largest_scratch));
    for (uint64_t first = 0; census.sizes[BANDED_LIST] && first <= total; first += round)
        launch(q, traced ? banded_kernel<true> : banded_kernel<false>,
               blocks_for(census.sizes[BANDED_LIST], BANDED_THREADS / WARP), BANDED_THREADS, set, s,
               lists, scratch, first, first + round);
}

} // namespace gpu
