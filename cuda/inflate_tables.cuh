/* Turns a DEFLATE block's header into decoding tables, by one warp. It accepts the codes that
 * libdeflate accepts, so that a file is sound on every device or on none. */
#pragma once

#include "deflate_format.cuh"
#include "inflate_bits.cuh"

namespace codec
{

/* A decoded symbol, extra bits included, takes 16 bits: 0 for nothing, a match length as it is,
 * or one of these flags. A length is always followed by its distance. */
constexpr uint32_t IS_LITERAL = 0x4000;  /* plus the byte */
constexpr uint32_t IS_DISTANCE = 0x8000; /* plus the distance less one */

/* One array holds the root table of each code, and then the subtables of longer codewords. A
 * subtable has one entry per codeword unless it mixes lengths, which in a canonical code at most
 * one subtable of each size does. */
constexpr uint32_t ROOT_BITS = 9, ROOT_SIZE = 1 << ROOT_BITS;
constexpr uint32_t MIXED_ENTRIES = 2 << (MAX_CODE_BITS - ROOT_BITS);
constexpr uint32_t LITLEN_ROOT = 0, DISTANCE_ROOT = ROOT_SIZE;
constexpr uint32_t LITLEN_SUBTABLES = 2 * ROOT_SIZE;
constexpr uint32_t DISTANCE_SUBTABLES = LITLEN_SUBTABLES + LITLEN_SYMBOLS + MIXED_ENTRIES;
constexpr uint32_t TABLE_SIZE = DISTANCE_SUBTABLES + DISTANCE_SYMBOLS + MIXED_ENTRIES;

/* An entry: bits 0-4 hold the bits to consume, 11-15 how many of them are the codeword, 16-31 the
 * symbol before its extra bits are added. A link holds its subtable's bits and start instead. */
constexpr uint32_t ENTRY_BITS = 31, ENTRY_IS_LINK = 1 << 5, ENTRY_ENDS_BLOCK = 1 << 6;
constexpr uint32_t ENTRY_NEXT_ROOT = DISTANCE_ROOT, ENTRY_CODEWORD_SHIFT = 11;
constexpr uint32_t ENTRY_VALUE_SHIFT = 16;

__device__ inline uint32_t look_up(const uint32_t *table, uint32_t root, uint32_t bits)
{
    uint32_t entry = table[root | bits % ROOT_SIZE];
    if (entry & ENTRY_IS_LINK)
        entry =
            table[(entry >> ENTRY_VALUE_SHIFT) + low_bits(bits >> ROOT_BITS, entry & ENTRY_BITS)];
    return entry;
}

__device__ inline uint32_t decoded_symbol(uint32_t entry, uint32_t bits)
{
    const uint32_t extra =
        low_bits(bits, entry & ENTRY_BITS) >> (entry >> ENTRY_CODEWORD_SHIFT) % 32;
    return (entry >> ENTRY_VALUE_SHIFT) + extra;
}

enum class alphabet { precode, litlen, distance };

/* An entry, less its codeword. The unassigned symbols mean the same as the last assigned one. */
__device__ inline uint32_t symbol_entry(alphabet kind, uint32_t symbol)
{
    if (kind == alphabet::precode)
        return symbol << ENTRY_VALUE_SHIFT;
    if (kind == alphabet::distance) {
        const uint32_t slot = min(symbol, LAST_DISTANCE_SLOT);
        return (IS_DISTANCE + distance_base(slot) - 1) << ENTRY_VALUE_SHIFT |
               distance_extra_bits(slot);
    }
    if (symbol < END_OF_BLOCK)
        return (IS_LITERAL + symbol) << ENTRY_VALUE_SHIFT;
    if (symbol == END_OF_BLOCK)
        return ENTRY_ENDS_BLOCK;
    const uint32_t slot = min(symbol - FIRST_LENGTH_SYMBOL, LAST_LENGTH_SLOT);
    return length_base(slot) << ENTRY_VALUE_SHIFT | ENTRY_NEXT_ROOT | length_extra_bits(slot);
}

/* A point of the code space is a codeword padded to MAX_CODE_BITS, first bit highest. */
constexpr uint32_t CODE_SPACE = 1 << MAX_CODE_BITS;

struct canonical_code {
    uint16_t space_used[MAX_CODE_BITS + 1];   /* by codewords of up to so many bits */
    uint16_t symbols_used[MAX_CODE_BITS + 1]; /* likewise */
    uint16_t sorted[LITLEN_SYMBOLS];          /* symbols in the order of their codewords */

    /* Returns false for a code that is overfull, or incomplete in a way that is not allowed. */
    __device__ bool sort(const uint8_t *lengths, uint32_t symbols)
    {
        const uint32_t lane = this_lane();
        const bool is_length = lane <= MAX_CODE_BITS;
        if (is_length)
            symbols_used[lane] = 0;
        if (lane == 0)
            sorted[0] = 0;
        tally(lengths, symbols, false);

        const uint32_t count = is_length ? symbols_used[lane] : 0;
        const uint32_t space = running_sum(count * (CODE_SPACE >> lane));
        const uint32_t before = running_sum(count) - count;
        if (is_length) {
            space_used[lane] = space;
            symbols_used[lane] = before;
        }
        tally(lengths, symbols, true);

        const uint32_t all_space = from_last_lane(space), all_symbols = from_last_lane(before);
        return all_space == CODE_SPACE || all_symbols == 0 ||
               (all_symbols == 1 && all_space == CODE_SPACE / 2);
    }

    /* Adds each used symbol to symbols_used[its length], and may put it at the place it takes. */
    __device__ void tally(const uint8_t *lengths, uint32_t symbols, bool place)
    {
        __syncwarp();
#pragma unroll 1
        for (uint32_t first = 0; first < symbols; first += WARP) {
            const uint32_t symbol = first + this_lane();
            const uint32_t length = symbol < symbols ? lengths[symbol] : 0;
            const uint32_t peers = __match_any_sync(WHOLE_WARP, length);
            const uint32_t rank = symbols_used[length] + __popc(low_bits(peers, this_lane()));
            __syncwarp();
            if (length && place)
                sorted[rank] = symbol;
            if (length && peers >> this_lane() == 1)
                symbols_used[length] = rank + 1;
            __syncwarp();
        }
    }

    __device__ uint32_t length_at(uint32_t point) const
    {
        uint32_t length = 0;
#pragma unroll
        for (uint32_t step = (MAX_CODE_BITS + 1) / 2; step; step /= 2)
            length += space_used[length + step - 1] <= point ? step : 0;
        return length;
    }

    __device__ uint32_t symbol_at(uint32_t point, uint32_t length) const
    {
        const uint32_t rank = (point - space_used[length - 1]) >> (MAX_CODE_BITS - length);
        return sorted[symbols_used[length - 1] + rank];
    }
};

/* Shared memory that is needed only while a header is read. */
struct header_space {
    canonical_code code;
    uint8_t lengths[LITLEN_SYMBOLS + DISTANCE_SYMBOLS];
};

__device__ inline bool build_table(uint32_t *table, alphabet kind, const uint8_t *lengths,
                                   uint32_t symbols, canonical_code &code)
{
    if (!code.sort(lengths, symbols))
        return false;
    const auto point_of = [](uint32_t bits) { return __brev(bits) >> (32 - MAX_CODE_BITS); };
    const auto entry_of = [&](uint32_t symbol, uint32_t length) {
        return symbol_entry(kind, symbol) + length + (length << ENTRY_CODEWORD_SHIFT);
    };
    uint32_t *root = table + (kind == alphabet::distance ? DISTANCE_ROOT : LITLEN_ROOT);
    uint32_t unused = kind == alphabet::distance ? DISTANCE_SUBTABLES : LITLEN_SUBTABLES;

    /* A code of one codeword, or of none, reads either bit as that symbol, or as symbol 0. */
    const bool complete = code.space_used[MAX_CODE_BITS] == CODE_SPACE;
#pragma unroll 1
    for (uint32_t bits = this_lane(); bits < ROOT_SIZE; bits += WARP) {
        const uint32_t length = complete ? code.length_at(point_of(bits)) : 1;
        if (length <= ROOT_BITS)
            root[bits] = entry_of(code.symbol_at(complete ? point_of(bits) : 0, length), length);
    }

    /* A lane to each subtable, whose last codeword is its longest. */
    constexpr uint32_t SPAN = CODE_SPACE / ROOT_SIZE;
    for (uint32_t first = code.space_used[ROOT_BITS]; complete && first < CODE_SPACE;
         first += WARP * SPAN) {
        const uint32_t start = first + this_lane() * SPAN;
        const uint32_t bits = start < CODE_SPACE ? code.length_at(start + SPAN - 1) - ROOT_BITS : 0;
        const uint32_t size = bits ? 1 << bits : 0, end = unused + running_sum(size);
        if (size)
            root[point_of(start)] = (end - size) << ENTRY_VALUE_SHIFT | ENTRY_IS_LINK | bits;
#pragma unroll 1
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t point = start + point_of(i << ROOT_BITS), length = code.length_at(point);
            table[end - size + i] = entry_of(code.symbol_at(point, length), length);
        }
        unused = from_last_lane(end);
    }
    __syncwarp();
    return true;
}

/* Reads the precode, and with it the lengths of `symbols` codewords. All lanes read in step. */
__device__ inline bool read_lengths(bit_reader &reader, uint32_t symbols, uint32_t *table,
                                    header_space &space)
{
    const uint32_t lane = this_lane(), listed = 4 + reader.take(4), list = reader.position;
    if (lane < PRECODE_SYMBOLS) {
        reader.position += 3 * lane;
        space.lengths[precode_symbol_at(lane)] = lane < listed ? reader.take(3) : 0;
    }
    reader.position = list + 3 * listed;
    if (!build_table(table, alphabet::precode, space.lengths, PRECODE_SYMBOLS, space.code))
        return false;

    for (uint32_t done = 0, length = 0; done < symbols;) {
        reader.refill();
        const uint32_t entry = table[reader.peek() % ROOT_SIZE];
        const uint32_t symbol = entry >> ENTRY_VALUE_SHIFT;
        reader.position += entry & ENTRY_BITS;
        if (symbol < REPEAT_PREVIOUS) {
            length = symbol;
            if (lane == 0)
                space.lengths[done] = length;
            done++;
            continue;
        }
        const uint32_t run = repeat_base(symbol) + reader.take(repeat_extra_bits(symbol));
        if ((symbol == REPEAT_PREVIOUS && done == 0) || done + run > symbols)
            return false;
        length = symbol == REPEAT_PREVIOUS ? length : 0;
#pragma unroll 1
        for (uint32_t i = lane; i < run; i += WARP)
            space.lengths[done + i] = length;
        done += run;
    }
    return true;
}

/* Builds both tables of a fixed or dynamic block. `reader` has just been refilled and has given
 * the block's type; it is left at the first symbol. */
__device__ inline bool read_tables(bit_reader &reader, uint32_t type, uint32_t *table,
                                   header_space &space)
{
    uint32_t litlens = LITLEN_SYMBOLS, distances = DISTANCE_SYMBOLS;
    if (type == DEFLATE_FIXED) {
        for (uint32_t i = this_lane(); i < litlens + distances; i += WARP)
            space.lengths[i] = i < litlens ? fixed_litlen_bits(i) : FIXED_DISTANCE_BITS;
    } else {
        litlens = FIRST_LENGTH_SYMBOL + reader.take(5);
        distances = 1 + reader.take(5);
        if (type != DEFLATE_DYNAMIC || !read_lengths(reader, litlens + distances, table, space))
            return false;
    }
    return build_table(table, alphabet::litlen, space.lengths, litlens, space.code) &&
           build_table(table, alphabet::distance, space.lengths + litlens, distances, space.code);
}

} // namespace codec
