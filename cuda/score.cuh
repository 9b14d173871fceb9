/* Pairs to be scored are first dealt into lists, one for each kernel. */
#pragma once

#include "queue.cuh"

namespace gpu
{

/* Lanes and each one's share of the query, for up to 104, 152, 184, 256 and 512 bases. */
#define FOR_EACH_SHAPE(X) X(0, 8, 13) X(1, 8, 19) X(2, 8, 23) X(3, 16, 16) X(4, 32, 16)

/* Two lists for each shape, for quick and general cells, and one of the pairs that are not short.
 */
constexpr uint32_t BANDED_LIST = 10, N_LISTS = 11;

struct pair_census {
    uint64_t scratch_size, largest_scratch; /* of the banded */
    uint32_t sizes[N_LISTS], longest_targets[N_LISTS];
};

struct pair_lists {
    pair_census *census;
    uint64_t *scratch_offsets; /* by pair */
    uint32_t *members, capacity;

    __host__ __device__ uint32_t *list(uint32_t number) const
    {
        return members + (size_t)number * capacity;
    }
};

/* The memory that a queue may keep for cells. With less, fewer warps work at once. */
inline uint64_t matrix_budget()
{
    return MIN_OF(chip.memory_limit / 64, (uint64_t)1 << 30);
}

/* score_banded.cu */
void align_banded(queue *, const pair_set &, const scoring &, const pair_lists &,
                  const pair_census &, bool traced);

} // namespace gpu
