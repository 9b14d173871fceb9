/* The snake filter and the exact distance: a thread to a narrow pair, and a warp to any other. */
#include "align/wide.h"
#include "queue.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t PAIR_THREADS = 128, BLOCKS_A_PROCESSOR = 8;

/* `wide` receives the number of the pairs that are left for wide_kernel, and then their indices. */
template <edit_test TEST>
__global__ void __launch_bounds__(PAIR_THREADS)
    narrow_kernel(const __grid_constant__ pair_set set, uint32_t *wide)
{
    const uint32_t index = thread_number();
    pair own = index < set.count ? set.pairs[index] : pair{};
    const bool open = index < set.count && needs_test(&set, &own, TEST);
    const bool narrow = open && pair_is_narrow(&set, &own);
    /* One width for the warp, which would otherwise take each in turn. */
    const uint32_t needed = narrow ? words_for_diagonals(&set, &own) : 0;
    const uint32_t n_words = __any_sync(WHOLE_WARP, needed > 2)   ? NARROW_WORDS
                             : __any_sync(WHOLE_WARP, needed > 1) ? 2
                                                                  : 1;
    if (narrow)
        own.result = test_narrow_pairs(&set, &own, TEST, n_words) ? PAIR_WITHIN : PAIR_TOO_FAR;
    if (open && !narrow)
        wide[1 + atomicAdd(wide, 1)] = index;
    else if (index < set.count)
        set.pairs[index].result = own.result;
}

template <edit_test TEST>
__global__ void __launch_bounds__(PAIR_THREADS)
    wide_kernel(const __grid_constant__ pair_set set, const uint32_t *wide)
{
    const uint32_t stride = gridDim.x * (PAIR_THREADS / WARP), lane = threadIdx.x % WARP;
    for (uint32_t i = thread_number() / WARP; i < wide[0]; i += stride) {
        pair *own = &set.pairs[wide[1 + i]];
        const bool passes = test_wide_pair(&set, own, TEST, lane, WARP);
        if (lane == 0)
            own->result = passes ? PAIR_WITHIN : PAIR_TOO_FAR;
    }
}

template <edit_test TEST> void test_pairs(queue *q, const pair_set *set)
{
    uint32_t *wide = (uint32_t *)reserve(q, q->scratch, (set->count + (size_t)1) * sizeof *wide);
    clear(q, wide, sizeof *wide);
    launch(q, narrow_kernel<TEST>, blocks_for(set->count, PAIR_THREADS), PAIR_THREADS, *set, wide);
    launch(q, wide_kernel<TEST>,
           min(blocks_for(set->count, PAIR_THREADS / WARP), chip.n_processors * BLOCKS_A_PROCESSOR),
           PAIR_THREADS, *set, wide);
}

} // namespace

void snake(queue *q, const pair_set *set)
{
    test_pairs<TEST_SNAKE>(q, set);
}

void confirm_edits(queue *q, const pair_set *set)
{
    test_pairs<TEST_DISTANCE>(q, set);
}

} // namespace gpu
