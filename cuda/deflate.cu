/* BGZF encoding on the GPU, in five kernels: search for matches, cut into segments, parse, make
 * codes, and pack. deflate_work.cuh holds what passes between them. */
#include "deflate.cuh"

#include "deflate_codes.cuh"
#include "deflate_pack.cuh"
#include "deflate_parse.cuh"
#include "deflate_search.cuh"
#include "deflate_segments.cuh"

namespace codec
{
namespace
{

/* Enough blocks to fill a GPU in every kernel. Each takes a third of a megabyte of scratch. */
constexpr uint32_t GROUP_BLOCKS = 1024;

/* A GPU with less shared memory than the search asks for gets a smaller hash table. */
template <class search>
cudaError_t launch_search(block_group group, uint32_t count, cudaStream_t stream)
{
    int device, limit;
    cudaError_t error = cudaGetDevice(&device);
    if (!error)
        error = cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    if (error)
        return error;
    const uint32_t bytes = min((uint32_t)limit, search::SHARED_BYTES);
    const uint32_t table_size = (bytes - sizeof(search_space)) / sizeof(uint32_t);
    error = cudaFuncSetAttribute(search_kernel<search>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 bytes);
    if (!error)
        search_kernel<search><<<count, SEARCH_THREADS<search>, bytes, stream>>>(group, table_size);
    return error;
}

} // namespace
} // namespace codec

size_t deflate_scratch_size(uint32_t count)
{
    return min(count, codec::GROUP_BLOCKS) * (sizeof(codec::block_work) + sizeof(uint32_t));
}

cudaError_t deflate_blocks(const uint8_t *plain, const uint32_t *cuts, uint32_t count, int level,
                           uint8_t *packed, uint32_t *ends, void *scratch, cudaStream_t stream)
{
    using namespace codec;
    if (level == 0) {
        if (count)
            store_kernel<<<count, STORE_THREADS, 0, stream>>>(plain, cuts, packed, ends);
        return cudaGetLastError();
    }

    const bool fast = level == 1;
    block_work *const work = (block_work *)scratch;
    uint32_t *const coded_bits = (uint32_t *)(work + min(count, GROUP_BLOCKS));
    for (uint32_t first = 0; first < count; first += GROUP_BLOCKS) {
        const block_group group = {plain, cuts + first, work, coded_bits};
        const uint32_t blocks = min(count - first, GROUP_BLOCKS);
        if (const cudaError_t error = fast ? launch_search<fast_search>(group, blocks, stream)
                                           : launch_search<thorough_search>(group, blocks, stream))
            return error;
        segment_kernel<<<blocks, WARP, 0, stream>>>(group);
        parse_kernel<<<blocks, SLICES, 0, stream>>>(group, !fast);
        codes_kernel<<<dim3(blocks, MAX_SEGMENTS), WARP, 0, stream>>>(group);
        pack_kernel<<<blocks, SLICES, 0, stream>>>(group, first ? ends + first - 1 : nullptr,
                                                   packed, ends + first);
    }
    return cudaGetLastError();
}
