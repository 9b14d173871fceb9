/* Smith-Waterman scores. A few lanes own two short pairs and keep the queries' columns in
 * registers, each lane a row behind the one before. A long pair takes a warp. */
#include "align/banded.h"
#include "queue.cuh"
#include "score_cells.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t SCORE_THREADS = 128, BLOCKS_A_PROCESSOR = 16;

/* Lanes and their columns, for queries of up to 104, 152, 256 and 512 bases. */
#define FOR_EACH_SHAPE(X) X(0, 8, 13) X(1, 8, 19) X(2, 16, 16) X(3, 32, 16)

/* Two lists of pairs for each shape, for quick and general cells, and one of the banded. */
constexpr uint32_t BANDED_LIST = 8, N_LISTS = 9;

struct pair_lists {
    uint32_t *sizes, *members;
    uint32_t capacity;

    __device__ uint32_t *list(uint32_t number) const
    {
        return members + (size_t)number * capacity;
    }
};

__device__ bool is_all_definite(const uint8_t *letters, uint32_t length)
{
    bool definite = true;
    for (uint32_t at = 0; at < length; at += 8) {
        const uint64_t word = *(const uint64_t *)(letters + at);
#pragma unroll
        for (uint32_t i = 0; i < 8; i++)
            definite &= at + i >= length || base_is_definite(word >> 8 * i & 31);
    }
    return definite;
}

__device__ uint32_t list_for(const pair_set &set, const pair &p, const scoring &s)
{
    if (pair_is_banded(&p))
        return BANDED_LIST;
    uint32_t shape = 0;
#define COUNT_IF_TOO_NARROW(number, lanes, columns) shape += p.query_length > (lanes) * (columns);
    FOR_EACH_SHAPE(COUNT_IF_TOO_NARROW)
    const bool quick = quick_cells::suits(s, p.query_length) &&
                       is_all_definite(pair_query(&set, &p), p.query_length);
    return 2 * shape + !quick;
}

__global__ void deal_kernel(pair_set set, scoring s, pair_lists lists)
{
    const uint32_t index = thread_number(), lane = threadIdx.x % WARP;
    const uint32_t list = index < set.count ? list_for(set, set.pairs[index], s) : N_LISTS;
    const uint32_t peers = __match_any_sync(WHOLE_WARP, list), leader = __ffs((int)peers) - 1;
    if (list == N_LISTS)
        return;
    uint32_t first = lane == leader ? atomicAdd(&lists.sizes[list], __popc(peers)) : 0;
    first = __shfl_sync(peers, first, leader);
    lists.list(list)[first + __popc(peers & ((1u << lane) - 1))] = index;
}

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

    __device__ uint32_t column(uint32_t at, uint32_t half) const
    {
        const uint32_t letter = at < query_length ? query[at] : BASE_N;
        return (letter_selector(letter, half) | !base_is_definite(letter) << 23) << 8 * half;
    }

    /* Rows before and after the target are ambiguous, and so cannot raise the best score. */
    __device__ uint32_t row(uint32_t at) const
    {
        return at < target_length ? target[at] : BASE_N;
    }
};

template <class cells, uint32_t LANES, uint32_t COLUMNS>
__device__ uint32_t best_scores(const side &a, const side &b, const cells &rule,
                                const uint32_t *tables)
{
    const uint32_t lane = threadIdx.x % LANES;
    uint32_t columns[COLUMNS], kept[COLUMNS], down[COLUMNS];
#pragma unroll
    for (uint32_t k = 0; k < COLUMNS; k++) {
        columns[k] = a.column(lane * COLUMNS + k, 0) | b.column(lane * COLUMNS + k, 1);
        kept[k] = rule.zero();
        down[k] = 0;
    }
    uint32_t n_rows = max(a.target_length, b.target_length);
    for (uint32_t distance = LANES; distance < WARP; distance *= 2)
        n_rows = max(n_rows, __shfl_xor_sync(WHOLE_WARP, n_rows, distance));

    uint32_t best = 0, along = 0, corner = rule.zero();
    uint32_t letter_a = a.row(-lane), letter_b = b.row(-lane);
    for (uint32_t step = 1; step < n_rows + LANES; step++) {
        const uint32_t table_a = tables[letter_a], table_b = tables[letter_b];
        letter_a = a.row(step - lane);
        letter_b = b.row(step - lane);
        uint32_t diagonal = corner, previous = 0;
        corner = __shfl_up_sync(WHOLE_WARP, kept[COLUMNS - 1], 1, LANES);
        along = __shfl_up_sync(WHOLE_WARP, along, 1, LANES);
        if (lane == 0) {
            corner = rule.zero();
            along = 0;
        }
#pragma unroll
        for (uint32_t k = 0; k < COLUMNS; k++) {
            const uint32_t above = kept[k];
            const uint32_t score = rule.advance(columns[k], permute(table_a, table_b, columns[k]),
                                                diagonal, kept[k], down[k], along);
            diagonal = above;
            if (k % 2 || k + 1 == COLUMNS)
                best = __vimax3_s16x2(best, score, previous);
            previous = score;
        }
    }
    for (uint32_t distance = 1; distance < LANES; distance *= 2)
        best = __vmaxs2(best, __shfl_xor_sync(WHOLE_WARP, best, distance));
    return best;
}

template <class cells, uint32_t LANES, uint32_t COLUMNS>
__global__ void __launch_bounds__(SCORE_THREADS)
    short_kernel(pair_set set, scoring s, pair_lists lists, uint32_t list)
{
    __shared__ uint32_t tables[BASE_N + 1];
    if (threadIdx.x < sizeof tables)
        ((uint8_t *)tables)[threadIdx.x] =
            substitution_score(&s, threadIdx.x / 4, 1 << threadIdx.x % 4) + cells::table_bias(s);
    __syncthreads();
    const cells rule(s);
    const uint32_t size = lists.sizes[list], own = threadIdx.x % WARP / LANES * 2;
    const uint32_t stride = gridDim.x * (SCORE_THREADS / LANES * 2);
    for (uint32_t first = thread_number() / WARP * (WARP / LANES * 2); first < size;
         first += stride) {
        const side a(set, lists.list(list), size, first + own),
            b(set, lists.list(list), size, first + own + 1);
        const uint32_t best = best_scores<cells, LANES, COLUMNS>(a, b, rule, tables);
        if (threadIdx.x % LANES == 0 && a.owner)
            a.owner->result = best & 0xffff;
        if (threadIdx.x % LANES == 0 && b.owner)
            b.owner->result = best >> 16;
    }
}

__global__ void banded_kernel(const __grid_constant__ pair_set set,
                              const __grid_constant__ scoring s, pair_lists lists)
{
    const uint32_t stride = gridDim.x * (SCORE_THREADS / WARP);
    for (uint32_t i = thread_number() / WARP; i < lists.sizes[BANDED_LIST]; i += stride)
        score_banded_pair(&set, lists.list(BANDED_LIST)[i], &s, threadIdx.x % WARP, WARP);
}

} // namespace

void score(queue *q, const pair_set *set, const scoring *s)
{
    uint32_t *sizes =
        (uint32_t *)reserve(q, q->scratch, N_LISTS * (set->count + (size_t)1) * sizeof *sizes);
    const pair_lists lists = {sizes, sizes + N_LISTS, set->count};
    clear(q, sizes, N_LISTS * sizeof *sizes);
    launch(q, deal_kernel, blocks_for(set->count, SCORE_THREADS), SCORE_THREADS, *set, *s, lists);

    const uint32_t blocks =
        min(blocks_for(set->count, SCORE_THREADS / WARP), chip.n_processors * BLOCKS_A_PROCESSOR);
#define LAUNCH_SHAPE(number, lanes, columns)                                                       \
    launch(q, short_kernel<quick_cells, lanes, columns>, blocks, SCORE_THREADS, *set, *s, lists,   \
           2u * (number));                                                                         \
    launch(q, short_kernel<general_cells, lanes, columns>, blocks, SCORE_THREADS, *set, *s, lists, \
           2u * (number) + 1);
    FOR_EACH_SHAPE(LAUNCH_SHAPE)
    launch(q, banded_kernel, blocks, SCORE_THREADS, *set, *s, lists);
}

} // namespace gpu
