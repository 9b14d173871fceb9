/* Smith-Waterman scores and alignments: dealing the pairs, and the kernels for short ones. */
#include "align/rows.h"
#include "score.cuh"
#include "score_short.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t SCORE_THREADS = 128, BLOCK_WARPS = SCORE_THREADS / WARP;

/* Three blocks leave a thread 168 registers, which hold this many columns. */
constexpr uint32_t FEWEST_RESIDENT_BLOCKS = 3, WIDEST_SHARE = 38;

__device__ bool is_all_definite(const uint8_t *letters, uint32_t length)
{
    bool definite = true;
    for (uint32_t at = 0; at < length; at += sizeof(uint4)) {
        const uint4 loaded = *(const uint4 *)(letters + at);
        const uint32_t words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
        for (uint32_t i = 0; i < sizeof(uint4); i++)
            definite &= at + i >= length || base_is_definite(words[i / 4] >> 8 * (i % 4) & 31);
    }
    return definite;
}

__device__ uint32_t list_for(const pair_set &set, const pair &p, const scoring &s)
{
    if (!pair_is_short(&p))
        return BANDED_LIST;
    uint32_t shape = 0;
#define COUNT_IF_TOO_NARROW(number, lanes, share) shape += p.query_length > (lanes) * (share);
    FOR_EACH_SHAPE(COUNT_IF_TOO_NARROW)
    const bool quick = quick_cells::suits(s, p.query_length) &&
                       is_all_definite(pair_query(&set, &p), p.query_length);
    return 2 * shape + !quick;
}

__global__ void deal_kernel(pair_set set, scoring s, pair_lists lists, bool traced)
{
    const uint32_t index = thread_number(), lane = threadIdx.x % WARP;
    const pair p = index < set.count ? set.pairs[index] : pair{};
    const uint32_t list = index < set.count ? list_for(set, p, s) : N_LISTS;
    const uint32_t peers = __match_any_sync(WHOLE_WARP, list), leader = __ffs((int)peers) - 1;
    if (list == N_LISTS)
        return;
    pair_census *census = lists.census;
    uint32_t first = lane == leader ? atomicAdd(&census->sizes[list], __popc(peers)) : 0;
    first = __shfl_sync(peers, first, leader);
    lists.list(list)[first + __popc(peers & ((1u << lane) - 1))] = index;
    if (p.target_length > census->longest_targets[list])
        atomicMax(&census->longest_targets[list], p.target_length);
    if (list == BANDED_LIST) {
        const uint64_t size = banded_scratch_size(&set, &p, &s, traced);
        lists.scratch_offsets[index] = claim(&census->scratch_size, size);
        keep_largest(&census->largest_scratch, size);
    }
}

struct short_work {
    const uint32_t *list;
    uint32_t size;
    uint32_t *matrices, matrix_words; /* one for each warp */
};

template <class keeper, class cells, uint32_t LANES, uint32_t SHARE>
__global__ void __launch_bounds__(SCORE_THREADS, FEWEST_RESIDENT_BLOCKS)
    short_kernel(const __grid_constant__ pair_set set, const __grid_constant__ scoring s,
                 const __grid_constant__ cells rule, short_work work)
{
    __shared__ uint32_t tables[BASE_N + 1];
    __shared__ target_window<LANES> windows[SCORE_THREADS / LANES];
    if (threadIdx.x < sizeof tables)
        ((uint8_t *)tables)[threadIdx.x] =
            substitution_score(&s, 1 << threadIdx.x % 4, threadIdx.x / 4) + cells::table_bias(s);
    __syncthreads();
    const uint32_t own = threadIdx.x % WARP / LANES * 2, lane = threadIdx.x % LANES;
    const uint32_t warp = thread_number() / WARP, stride = gridDim.x * (SCORE_THREADS / LANES * 2);
    for (uint32_t first = warp * (WARP / LANES * 2); first < work.size; first += stride) {
        const side a(set, work.list, work.size, first + own),
            b(set, work.list, work.size, first + own + 1);
        keeper out(work.matrices + (size_t)warp * work.matrix_words);
        fill_matrices<cells, LANES, SHARE>(a, b, rule, tables, windows[threadIdx.x / LANES], out);
        out.finish(set, s, lane == 0 ? a.owner : lane == 1 ? b.owner : nullptr);
    }
}

template <template <class, uint32_t, uint32_t> class any_keeper, class cells, uint32_t USUAL_LANES,
          uint32_t USUAL_SHARE>
void align_short(queue *q, const pair_set &set, const scoring &s, const pair_lists &lists,
                 const pair_census &census, uint32_t list)
{
    /* Half as many lanes idle less at a target's ends, but a tracer has no registers for that. */
    constexpr uint32_t FOLD =
        !any_keeper<cells, USUAL_LANES, USUAL_SHARE>::STEP_WORDS && 2 * USUAL_SHARE <= WIDEST_SHARE
            ? 2
            : 1;
    constexpr uint32_t LANES = USUAL_LANES / FOLD, SHARE = USUAL_SHARE * FOLD;
    using keeper = any_keeper<cells, LANES, SHARE>;
    const auto kernel = short_kernel<keeper, cells, LANES, SHARE>;
    short_work work = {lists.list(list), census.sizes[list], nullptr,
                       (census.longest_targets[list] + LANES) * keeper::STEP_WORDS};
    uint64_t blocks = blocks_for(work.size, SCORE_THREADS / LANES * 2);
    int resident;
    /* Warps that need a matrix are no more than can run at once. */
    if (blocks && work.matrix_words &&
        note(q,
             cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, SCORE_THREADS, 0))) {
        const uint64_t block_size = BLOCK_WARPS * sizeof(uint32_t) * work.matrix_words;
        blocks = MIN_OF(blocks, (uint64_t)resident * chip.n_processors);
        blocks = MIN_OF(blocks, matrix_budget() / block_size + 1);
        work.matrices = (uint32_t *)reserve(q, q->matrices, blocks * block_size);
    }
    launch(q, kernel, (uint32_t)blocks, SCORE_THREADS, set, s, cells(s), work);
}

template <template <class, uint32_t, uint32_t> class keeper>
void align_pairs(queue *q, const pair_set &set, const scoring &s, bool traced)
{
    pair_census census;
    pair_lists lists;
    lists.capacity = set.count;
    lists.census = (pair_census *)reserve(
        q, q->scratch, sizeof census + set.count * (sizeof(uint64_t) + N_LISTS * sizeof(uint32_t)));
    lists.scratch_offsets = (uint64_t *)(lists.census + 1);
    lists.members = (uint32_t *)(lists.scratch_offsets + set.count);
    clear(q, lists.census, sizeof census);
    launch(q, deal_kernel, blocks_for(set.count, SCORE_THREADS), SCORE_THREADS, set, s, lists,
           traced);
    copy(q, &census, lists.census, sizeof census);
    if (!note(q, cudaStreamSynchronize(q->stream)))
        return;
#define ALIGN_WITH(cells, lanes, share, list) \
    align_short<keeper, cells, lanes, share>(q, set, s, lists, census, list);
#define ALIGN_SHAPE(number, lanes, share)               \
    ALIGN_WITH(quick_cells, lanes, share, 2 * (number)) \
    ALIGN_WITH(general_cells, lanes, share, 2 * (number) + 1)
    FOR_EACH_SHAPE(ALIGN_SHAPE)
    align_banded(q, set, s, lists, census, traced);
}

} // namespace

void score(queue *q, const pair_set *set, const scoring *s)
{
    align_pairs<scorer>(q, *set, *s, false);
}

void trace(queue *q, const pair_set *set, const scoring *s)
{
    align_pairs<tracer>(q, *set, *s, true);
}

} // namespace gpu
