/* BGZF decoding on the GPU: one warp to a block. It takes turns at decoding 32 stretches of the
 * stream into lists of symbols (inflate_symbols.cuh) and making bytes of them (inflate_output.cuh).
 */
#include "inflate.cuh"

#include "crc.cuh"
#include "inflate_output.cuh"
#include "inflate_symbols.cuh"

namespace codec
{
namespace
{

/* Long stretches spread the cost of the run-up, and this length fills a list only below 4 bits a
 * symbol. Where a DEFLATE block is not the last, its end is unknown and stretches past it are
 * wasted, so they are shorter. */
constexpr uint32_t LONG_STRETCH_BITS = 4096, SHORT_STRETCH_BITS = 1536;

struct warp_space {
    uint32_t table[TABLE_SIZE];
    bit_rings rings;
    chunk_space chunk;
    header_space header;
};

using symbol_lists = symbol_list[WARP];

/* Hands the lists of lanes 0 to `last` to the writer, loading each part while the one before it is
 * being written. */
__device__ bool write_lists(const symbol_lists &lists, uint32_t groups, uint32_t last,
                            output_writer &writer)
{
    constexpr uint32_t QUADS_IN_GROUP = sizeof(uint4) / sizeof(uint2);
    uint32_t list = 0, first = 0;
    uint2 quad;
    uint32_t following;
    const auto load = [&] {
        const uint32_t quads = __shfl_sync(WHOLE_WARP, groups, list) * QUADS_IN_GROUP;
        const uint32_t i = first + this_lane();
        quad = i < quads ? ((const uint2 *)lists[list])[i] : uint2{};
        following = i + 1 < quads ? ((const uint16_t *)lists[list])[4 * (i + 1)] : 0;
        first += WARP;
        if (first >= quads) {
            first = 0;
            list++;
        }
    };

    __syncwarp();
    load();
    for (bool more = true; more;) {
        const uint32_t symbols[] = {quad.x & 0xffff, quad.x >> 16, quad.y & 0xffff, quad.y >> 16,
                                    following};
        more = list <= last;
        if (more)
            load();
        if (!writer.add_symbols(symbols))
            return false;
    }
    return true;
}

/* Decodes from `position` to the end-of-block symbol, and leaves `position` after it. */
__device__ bool inflate_coded(bit_stream stream, uint32_t &position, bool is_final,
                              warp_space &space, symbol_lists &lists, output_writer &writer)
{
    uint32_t longest = is_final ? LONG_STRETCH_BITS : SHORT_STRETCH_BITS;
    while (position < stream.end) {
        const uint32_t lane_bits = (stream.end - position + WARP - 1) / WARP;
        const uint32_t turns = (lane_bits + longest - 1) / longest;
        const uint32_t bits = (lane_bits + turns - 1) / turns;
        stretch mine;
        const uint32_t last = decode_stretches(stream, space.rings, space.table, position, bits,
                                               lists[this_lane()], mine);
        if (!write_lists(lists, mine.groups, last, writer))
            return false;
        position = __shfl_sync(WHOLE_WARP, mine.end, last);
        const auto reason = (stretch_end)__shfl_sync(WHOLE_WARP, (int)mine.reason, last);
        if (reason == stretch_end::end_of_block)
            return true;
        if (reason == stretch_end::list_full)
            longest = bits / 2;
    }
    return false;
}

__device__ bool inflate_stored(bit_stream stream, bit_reader &reader, output_writer &writer)
{
    reader.position += -reader.position % 8;
    const uint32_t size = reader.take(16), complement = reader.take(16);
    const uint8_t *bytes = (const uint8_t *)stream.units + reader.position / 8;
    reader.position += 8 * size;
    return (size ^ complement) == 0xffff && reader.position <= stream.end &&
           writer.add_bytes(bytes, size);
}

__device__ bool inflate_stream(bit_stream stream, uint32_t position, warp_space &space,
                               symbol_lists &lists, output_writer &writer)
{
    for (bool is_final = false; !is_final;) {
        bit_reader reader(stream, space.rings, position);
        reader.refill();
        is_final = reader.take(1);
        const uint32_t type = reader.take(2);
        if (type == DEFLATE_STORED ? !inflate_stored(stream, reader, writer)
                                   : !read_tables(reader, type, space.table, space.header))
            return false;
        position = reader.position;
        if (type != DEFLATE_STORED &&
            !inflate_coded(stream, position, is_final, space, lists, writer))
            return false;
    }
    writer.flush();
    return position <= stream.end && writer.is_full();
}

__global__ void __launch_bounds__(WARP)
    inflate_kernel(const uint8_t *packed, const block *blocks, uint8_t *plain, uint8_t *faults,
                   symbol_lists *lists)
{
    __shared__ warp_space space;
    const block own = blocks[blockIdx.x];
    const uint32_t skew = own.packed_offset % sizeof(uint4);
    const bit_stream stream = {(const uint4 *)(packed + (own.packed_offset - skew)),
                               8 * (skew + own.packed_size)};
    output_writer writer(plain, own.plain_offset, own.plain_size, space.chunk);

    block_fault fault = BLOCK_BAD_STREAM;
    if (own.packed_size <= BLOCK_MAX_SIZE && own.plain_size <= BLOCK_MAX_SIZE &&
        inflate_stream(stream, 8 * skew, space, lists[blockIdx.x], writer)) {
        __syncwarp();
        const uint32_t crc = warp_crc(plain + own.plain_offset, own.plain_size);
        fault = crc == own.crc ? BLOCK_SOUND : BLOCK_BAD_CRC;
    }
    if (this_lane() == 0)
        faults[blockIdx.x] = fault;
}

/* More blocks than a GPU runs at once. Launches of this size share the scratch, which would
 * otherwise dwarf a batch of many small blocks. */
constexpr uint32_t LAUNCH_BLOCKS = 4096;

} // namespace
} // namespace codec

size_t inflate_scratch_size(uint32_t count)
{
    return min(count, codec::LAUNCH_BLOCKS) * sizeof(codec::symbol_lists);
}

cudaError_t inflate_blocks(const uint8_t *packed, const block *blocks, uint32_t count,
                           uint8_t *plain, uint8_t *faults, void *scratch, cudaStream_t stream)
{
    using namespace codec;
    for (uint32_t first = 0; first < count; first += LAUNCH_BLOCKS)
        inflate_kernel<<<min(count - first, LAUNCH_BLOCKS), WARP, 0, stream>>>(
            packed, blocks + first, plain, faults + first, (symbol_lists *)scratch);
    return cudaGetLastError();
}
