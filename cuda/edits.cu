/* The snake filter and the exact distance, a warp to a pair. */
#include "align/edits.h"
#include "align/snake.h"
#include "queue.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t PAIR_THREADS = 128;

__global__ void snake_kernel(const __grid_constant__ pair_set set)
{
    if (thread_number() / WARP < set.count)
        snake_pair(&set, thread_number() / WARP, threadIdx.x % WARP, WARP);
}

__global__ void confirm_kernel(const __grid_constant__ pair_set set)
{
    if (thread_number() / WARP < set.count)
        confirm_pair(&set, thread_number() / WARP, threadIdx.x % WARP, WARP);
}

} // namespace

void snake(queue *q, const pair_set *set)
{
    launch(q, snake_kernel, blocks_for(set->count, PAIR_THREADS / WARP), PAIR_THREADS, *set);
}

void confirm_edits(queue *q, const pair_set *set)
{
    launch(q, confirm_kernel, blocks_for(set->count, PAIR_THREADS / WARP), PAIR_THREADS, *set);
}

} // namespace gpu
