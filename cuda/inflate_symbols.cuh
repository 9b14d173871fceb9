/* Huffman decoding at 32 places of one stream at once.
 *
 * A decoder that starts at a wrong bit soon falls into step with the right one. So each lane takes
 * a stretch of the stream, and guesses where its first token starts by decoding a run-up before it.
 * A guess stands only if the lane before ends on it; otherwise the stretch is decoded again from
 * there. A stream that never falls into step is decoded a lane at a time, and still correctly. */
#pragma once

#include "inflate_tables.cuh"

namespace codec
{

/* On BAM files, 99 of 100 wrong starts are in step after 600 bits. */
constexpr uint32_t RUN_UP_BITS = 768;

/* A lane stores its symbols in groups, padded with zeros, in a list of its own. */
constexpr uint32_t GROUP_SYMBOLS = sizeof(uint4) / sizeof(uint16_t), LIST_GROUPS = 128;
using symbol_list = uint4[LIST_GROUPS];

constexpr uint32_t MAX_SYMBOL_BITS = MAX_CODE_BITS + 13;
static_assert(GROUP_SYMBOLS * MAX_SYMBOL_BITS <= bit_reader::REFILL_BITS, "one refill a group");

enum class stretch_end { reached, end_of_block, list_full };

struct stretch {
    uint32_t begin, end; /* bit positions, both between tokens */
    uint32_t groups;
    stretch_end reason;
};

/* The first place between tokens at or after `limit`, if the reader started between tokens. Each
 * step decodes one symbol of either code, so that lanes do not diverge. */
__device__ inline uint32_t run_up(bit_reader reader, const uint32_t *table, uint32_t limit)
{
    uint32_t root = LITLEN_ROOT;
    while (reader.position < limit || root != LITLEN_ROOT) {
        reader.refill();
#pragma unroll
        for (uint32_t i = 0; i < GROUP_SYMBOLS; i++) {
            const uint32_t entry = look_up(table, root, reader.peek());
            if (reader.position < limit || root != LITLEN_ROOT) {
                reader.position += entry & ENTRY_BITS;
                root = entry & ENTRY_NEXT_ROOT;
            }
        }
    }
    return reader.position;
}

/* Lists the tokens that start before `limit`. */
__device__ inline stretch decode_stretch(bit_reader reader, const uint32_t *table, uint32_t limit,
                                         symbol_list &list)
{
    stretch result = {reader.position, 0, 0, stretch_end::reached};
    uint32_t last_entry = 0;
    bool going = reader.position < limit;
    while (going) {
        if (result.groups == LIST_GROUPS - 1) {
            result.reason = stretch_end::list_full;
            limit = 0;
        }
        reader.refill();
        uint32_t pairs[GROUP_SYMBOLS / 2] = {};
#pragma unroll
        for (uint32_t i = 0; i < GROUP_SYMBOLS; i++) {
            const uint32_t bits = reader.peek();
            const uint32_t entry = look_up(table, last_entry & ENTRY_NEXT_ROOT, bits);
            last_entry = going ? entry : last_entry;
            reader.position += going ? entry & ENTRY_BITS : 0;
            pairs[i / 2] += going ? decoded_symbol(entry, bits) << i % 2 * 16 : 0;
            limit = last_entry & ENTRY_ENDS_BLOCK ? 0 : limit;
            going = (reader.position < limit) | ((last_entry & ENTRY_NEXT_ROOT) != 0);
        }
        list[result.groups++] = make_uint4(pairs[0], pairs[1], pairs[2], pairs[3]);
    }
    result.end = reader.position;
    if (last_entry & ENTRY_ENDS_BLOCK)
        result.reason = stretch_end::end_of_block;
    return result;
}

/* Decodes a stretch of `bits` bits in each lane, the first from `start`. Returns the last lane
 * whose stretch counts: the first that stopped early, if any did. */
__device__ inline uint32_t decode_stretches(bit_stream stream, bit_rings &rings,
                                            const uint32_t *table, uint32_t start, uint32_t bits,
                                            symbol_list &list, stretch &mine)
{
    const uint32_t lane = this_lane(), share = start + lane * bits;
    const uint32_t run_up_start = share - min(RUN_UP_BITS, lane * bits);
    uint32_t begin = run_up(bit_reader(stream, rings, run_up_start), table, share);

    /* Each turn puts at least the first wrong lane right. */
    for (bool wrong = true;;) {
        __syncwarp();
        if (wrong)
            mine = decode_stretch(bit_reader(stream, rings, begin), table, share + bits, list);
        const uint32_t stopped = __ballot_sync(WHOLE_WARP, mine.reason != stretch_end::reached);
        const uint32_t last = stopped ? __ffs(stopped) - 1 : WARP - 1;
        begin = __shfl_up_sync(WHOLE_WARP, mine.end, 1);
        wrong = lane > 0 && lane <= last && begin != mine.begin;
        if (!__any_sync(WHOLE_WARP, wrong))
            return last;
    }
}

} // namespace codec
