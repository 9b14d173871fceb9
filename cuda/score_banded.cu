/* Smith-Waterman within a band, a warp to a pair. */
#include "align/banded.h"
#include "score.cuh"
#include "score_rows.cuh"

/* A column always belongs to the same lane, so a row that the warp spans stays in its registers,
 * and lanes that the band leaves behind go round to its front. */
struct row_sweeper {
    const uint8_t *query, *target;
    int32_t columns;
    const gpu::step_table &steps;
    const scoring &costs;
    gpu::row_share cells;
    int32_t next_index; /* of the row after one that is all in `cells` */
    int32_t at;         /* the first column of `cells` and `letters` */
    uint2 letters;
};

SHARED void advance_band_row(row_sweeper *sweeper, const band_row *above, const band_row *row,
                             int32_t index, uint32_t wants, peak *best)
{
    using namespace gpu;
    row_share &cells = sweeper->cells;
    const int32_t first = row->span.first & -LANE_COLUMNS;
    const int32_t rank = (threadIdx.x - (uint32_t)first / LANE_COLUMNS) % WARP;
    const bool held = sweeper->next_index == index, narrow = row->span.end - first <= SWEEP_PIECE;
    const uint32_t letter = sweeper->query[index];
    edge carried = {0, 0};
#pragma unroll 1
    for (int32_t start = first;;) {
        const int32_t at = start + rank * LANE_COLUMNS;
        const bool has_corner = at > above->span.first && at <= above->span.end;
        int32_t corner = cells.neighbour();
        if (!held || at != sweeper->at) {
            sweeper->at = at;
            cells = {};
            if (at < sweeper->columns)
                sweeper->letters = load_letters(sweeper->target + at);
            if (!held && at < above->span.end)
                cells.load(above->scores + at, above->gaps + at);
            if (rank == 0 && start > first)
                corner = carried.corner;
            else if (!held && has_corner)
                corner = above->scores[at - 1];
        }
        carried.corner = has_corner ? corner : 0;
        const int32_t score =
            cells.advance(sweeper->steps, letter, sweeper->letters,
                          columns_between(row->span.first - at, row->span.end - at), rank,
                          sweeper->costs, carried);
        if (wants & WANTS_PEAK)
            cells.raise(*best, score, index, at);
        if (wants & WANTS_SCORE)
            best->score = max(best->score, score);
        if (!narrow || wants & WANTS_CELLS) {
            __syncwarp();
            if (at < row->span.end)
                cells.store(row->scores + at, row->gaps + at);
            __syncwarp();
        }
        if ((start += SWEEP_PIECE) >= row->span.end)
            break;
        carried = {from_left(carried.corner, 1), from_left(carried.along, 1)};
    }
    sweeper->next_index = narrow ? index + 1 : -1;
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
    steps.fill(s);
    const uint32_t member = thread_number() / WARP;
    if (member >= lists.census->sizes[BANDED_LIST])
        return;
    const uint32_t index = lists.list(BANDED_LIST)[member];
    const uint64_t offset = lists.scratch_offsets[index];
    if (offset < first || offset >= end)
        return;
    pair *own = &set.pairs[index];
    row_sweeper sweeper = {pair_query(&set, own),
                           pair_target(&set, own),
                           (int32_t)own->target_length,
                           steps,
                           s,
                           {},
                           -1,
                           -1,
                           {}};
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
