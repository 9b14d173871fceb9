/* Smith-Waterman over whole long matrices, as a wavefront of warps. Each keeps a piece of the row
 * in registers and goes down the matrix, a little behind the warp on its left. */
#include <cuda/atomic>

#include "queue.cuh"
#include "score_rows.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t SWEEP_THREADS = 64;

/* The rows that a piece has finished. It says that all are only once it has added its peak. */
using progress = cuda::atomic_ref<int32_t, cuda::thread_scope_device>;

__device__ void wait_for_rows(int32_t &counter, int32_t rows)
{
    while (progress(counter).load(cuda::memory_order_acquire) < rows)
        __nanosleep(100);
    __syncwarp();
}

__device__ void announce_rows(int32_t &counter, int32_t rows)
{
    __syncwarp();
    if (threadIdx.x % WARP == 0)
        progress(counter).store(rows, cuda::memory_order_release);
}

/* Takes the rows 32 at a time; each lane fetches one row's letter and edge. */
__device__ void sweep_piece(sweep *shared, int32_t piece, int32_t *counter, const step_table &steps,
                            const scoring &s)
{
    const sweep job = *shared;
    const int32_t lane = threadIdx.x % WARP, at = piece * SWEEP_PIECE + lane * LANE_COLUMNS;
    const uint2 letters = at < job.columns ? load_letters(job.target + at) : uint2{0, 0};
    const uint2 inside = columns_between(0, job.columns - at);
    const int64_t stride = sweep_stride(&job);
    edge *edges = sweep_edges(&job);
    int32_t *kept = job.kept + at, until_kept = job.spacing;
    peak best = {0, 0, 0};
    row_share cells;
    cells.load(kept, kept + stride);
    for (int32_t top = 0; top < job.rows; top += WARP) {
        const int32_t n_rows = min(job.rows - top, (int32_t)WARP);
        if (piece)
            wait_for_rows(counter[-1], top + n_rows);
        const uint32_t letter = lane < n_rows ? job.query[top + lane] : 0;
        const edge given = piece && lane < n_rows ? edges[top + lane] : edge{0, 0};
        __syncwarp();
        for (int32_t i = 0; i < n_rows; i++) {
            edge carried = {__shfl_sync(WHOLE_WARP, given.corner, i),
                            __shfl_sync(WHOLE_WARP, given.along, i)};
            const int32_t neighbour = cells.neighbour();
            carried.corner = lane ? neighbour : carried.corner;
            const int32_t score = cells.advance(steps, __shfl_sync(WHOLE_WARP, letter, i), letters,
                                                inside, lane, s, carried);
            cells.raise(best, score, top + i, at);
            if (lane == WARP - 1)
                edges[top + i] = carried;
            if (--until_kept == 0 || top + i + 1 == job.rows) {
                kept += 2 * stride;
                cells.store(kept, kept + stride);
                until_kept = job.spacing;
            }
        }
        if (top + n_rows < job.rows)
            announce_rows(*counter, top + n_rows);
    }
    best = lanes_best_peak(best, WARP);
    if (lane == 0)
        shared->peak = piece ? better_peak(shared->peak, best) : best;
    announce_rows(*counter, job.rows);
}

/* Pieces are handed out by ticket, so that the one that a warp waits for has always begun. */
__global__ void __launch_bounds__(SWEEP_THREADS)
    sweep_kernel(sweep *sweeps, uint32_t count, uint32_t most_pieces, int32_t *counters,
                 const __grid_constant__ scoring s)
{
    __shared__ step_table steps;
    steps.fill(s);
    const uint32_t ticket = lane_last(threadIdx.x % WARP == WARP - 1 ? atomicAdd(counters, 1) : 0);
    const uint32_t number = ticket / most_pieces;
    const int32_t piece = ticket % most_pieces;
    if (number < count && piece * SWEEP_PIECE < sweeps[number].columns && sweeps[number].rows)
        sweep_piece(&sweeps[number], piece, counters + 1 + ticket, steps, s);
}

} // namespace

void sweep_matrices(queue *q, sweep *sweeps, uint32_t count, const scoring *s)
{
    uint32_t most_pieces = 0;
    for (uint32_t i = 0; i < count; i++) {
        most_pieces = max(most_pieces, blocks_for(sweeps[i].columns, SWEEP_PIECE));
        sweeps[i].peak = {0, 0, 0};
    }
    const size_t n_pieces = (size_t)count * most_pieces, size = count * sizeof *sweeps;
    const size_t counters_size = (n_pieces + 1) * sizeof(int32_t);
    sweep *sent = (sweep *)reserve(q, q->scratch, size + counters_size);
    int32_t *counters = (int32_t *)(sent + count);
    copy(q, sent, sweeps, size);
    clear(q, counters, counters_size);
    launch(q, sweep_kernel, blocks_for(n_pieces, SWEEP_THREADS / WARP), SWEEP_THREADS, sent, count,
           most_pieces, counters, *s);
    copy(q, sweeps, sent, size);
}

} // namespace gpu
