/* Prefix sums and sorting, through CUB. */
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/zip_iterator.h>

#include "queue.cuh"

namespace gpu
{

void prefix_sum(queue *q, uint64_t *values, size_t count)
{
    size_t size = 0;
    clear(q, values + count, sizeof *values);
    note(q, cub::DeviceScan::ExclusiveSum(nullptr, size, values, count + 1));
    if (void *scratch = reserve(q, q->scratch, size))
        note(q, cub::DeviceScan::ExclusiveSum(scratch, size, values, count + 1, q->stream));
}

void sort(queue *q, uint64_t *keys, uint64_t *values, size_t count, int bits)
{
    if (count < 2 || !ready(q))
        return;
    cub::DoubleBuffer<uint64_t> key_pair(keys, nullptr), value_pair(values, nullptr);
    size_t size = 0;
    const auto call = [&](void *temporary) {
        return note(q, values
                           ? cub::DeviceRadixSort::SortPairs(temporary, size, key_pair, value_pair,
                                                             count, 0, bits, q->stream)
                           : cub::DeviceRadixSort::SortKeys(temporary, size, key_pair, count, 0,
                                                            bits, q->stream));
    };
    call(nullptr);
    const size_t column = (count * sizeof *keys + 255) / 256 * 256,
                 spare = values ? 2 * column : column;
    uint8_t *scratch = (uint8_t *)reserve(q, q->scratch, spare + size);
    if (!scratch)
        return;
    key_pair.d_buffers[1] = (uint64_t *)scratch;
    value_pair.d_buffers[1] = (uint64_t *)(scratch + column);
    if (call(scratch + spare) && key_pair.selector) {
        copy(q, keys, key_pair.Current(), count * sizeof *keys);
        if (values)
            copy(q, values, value_pair.Current(), count * sizeof *values);
    }
}

namespace
{

using keyed_item = thrust::tuple<uint64_t, uint64_t>;

/* Only a tie in the column sends it to the items themselves. */
struct by_whole_key {
    __device__ bool operator()(const keyed_item &left, const keyed_item &right) const
    {
        if (thrust::get<0>(left) != thrust::get<0>(right))
            return thrust::get<0>(left) < thrust::get<0>(right);
        return item_precedes(item_words(thrust::get<1>(left)), item_words(thrust::get<1>(right)),
                             1);
    }
};

} // namespace

void sort_items(queue *q, uint64_t *keys, uint64_t *handles, size_t count)
{
    if (count < 2 || !ready(q))
        return;
    size_t size = 0;
    const auto call = [&](void *temporary) {
        note(q, cub::DeviceMergeSort::StableSortKeys(temporary, size,
                                                     thrust::make_zip_iterator(keys, handles),
                                                     count, by_whole_key(), q->stream));
    };
    call(nullptr);
    if (void *scratch = reserve(q, q->scratch, size))
        call(scratch);
}

} // namespace gpu
