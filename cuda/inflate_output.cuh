/* Turns decoded symbols into bytes, a lane to each byte, however long or short the matches are.
 *
 * Output is made in aligned chunks. Each token leaves a mark at its first byte; when a chunk is
 * covered, every byte takes the nearest mark before it. All bytes that copy from earlier chunks are
 * then loaded at once, so the warp waits for memory once a chunk rather than once a match. */
#pragma once

#include "inflate_tables.cuh"

namespace codec
{

constexpr uint32_t CHUNK_ROWS = 8, CHUNK_SIZE = CHUNK_ROWS * WARP;

struct chunk_space {
    alignas(uint4) uint16_t marks[CHUNK_SIZE]; /* a literal or a distance, or 0 */
    alignas(uint2) uint8_t bytes[CHUNK_SIZE];
};

/* Its variables are the same in all lanes. Positions count from a chunk boundary. */
class output_writer
{
  public:
    __device__ output_writer(uint8_t *plain, uint32_t offset, uint32_t size, chunk_space &space)
        : space(space), origin(plain + (offset - offset % CHUNK_SIZE)), begin(offset % CHUNK_SIZE),
          end(begin + size), written(begin), marked(begin)
    {
        clear_marks();
        __syncwarp();
    }

    /* Takes five consecutive symbols in each lane, of which the last is the next lane's first.
     * Returns false if they overrun the output or copy from before it. */
    __device__ bool add_symbols(const uint32_t (&symbols)[5])
    {
        uint32_t marks[4], starts[4], size = 0;
#pragma unroll
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t symbol = symbols[i] < IS_DISTANCE ? symbols[i] : 0;
            const bool is_length = symbol && symbol < IS_LITERAL;
            marks[i] = is_length ? symbols[i + 1] : symbol;
            starts[i] = size;
            size += is_length ? symbol : symbol != 0;
        }
        const uint32_t sum = running_sum(size);
        bool bad = marked + sum > end;
#pragma unroll
        for (uint32_t i = 0; i < 4; i++) {
            starts[i] += marked + sum - size;
            bad |= marks[i] >= IS_DISTANCE + (starts[i] - begin);
        }
        if (__any_sync(WHOLE_WARP, bad))
            return false;

        marked += from_last_lane(sum);
        for (;;) {
            const uint32_t chunk = written - written % CHUNK_SIZE;
#pragma unroll
            for (uint32_t i = 0; i < 4; i++)
                if (marks[i] && starts[i] - chunk < CHUNK_SIZE)
                    space.marks[starts[i] - chunk] = marks[i];
            if (marked < chunk + CHUNK_SIZE)
                return true;
            write_chunk(chunk + CHUNK_SIZE);
        }
    }

    /* Returns false if the bytes overrun the output. */
    __device__ bool add_bytes(const uint8_t *bytes, uint32_t size)
    {
        if (size > end - marked)
            return false;
        flush();
        copy_vectors(origin + marked, bytes, size, this_lane(), WARP);
        written = marked += size;
        return true;
    }

    __device__ void flush()
    {
        if (written == marked)
            return;
        /* The last match must not run on into the rest of the chunk. */
        if (this_lane() == 0)
            space.marks[marked % CHUNK_SIZE] = IS_LITERAL;
        write_chunk(marked);
    }

    __device__ bool is_full() const
    {
        return marked == end;
    }

  private:
    static_assert(CHUNK_ROWS == sizeof(uint4) / sizeof(uint16_t), "a vector to each lane");

    __device__ void clear_marks()
    {
        ((uint4 *)space.marks)[this_lane()] = uint4{};
    }

    /* Gives every byte of the chunk the mark of its token. */
    __device__ void spread_marks()
    {
        uint4 &vector = ((uint4 *)space.marks)[this_lane()];
        uint32_t pairs[] = {vector.x, vector.y, vector.z, vector.w};
        const auto spread = [&](uint32_t mark) {
#pragma unroll
            for (uint32_t &pair : pairs) {
                const uint32_t first = pair & 0xffff ? pair & 0xffff : mark;
                mark = pair >> 16 ? pair >> 16 : first;
                pair = mark << 16 | first;
            }
            return mark;
        };
        const uint32_t last = spread(0), marked_lanes = __ballot_sync(WHOLE_WARP, last);
        const uint32_t before = low_bits(marked_lanes, this_lane());
        const uint32_t inherited = __shfl_sync(WHOLE_WARP, last, 31 - __clz(before));
        open_mark = from_last_lane(spread(before ? inherited : open_mark));
        vector = make_uint4(pairs[0], pairs[1], pairs[2], pairs[3]);
    }

    /* Writes from `written` up to `limit`, in the same chunk. A value is a byte, with or without
     * IS_LITERAL, or else the distance to a byte of this chunk that has yet to be fetched. */
    __device__ void write_chunk(uint32_t limit)
    {
        const uint32_t lane = this_lane(), chunk = written - written % CHUNK_SIZE;
        uint32_t values[CHUNK_ROWS];
        __syncwarp();
        spread_marks();
        __syncwarp();
        const uint8_t *const own = origin + chunk + lane;
        const uint32_t reaches_memory = IS_DISTANCE + chunk + lane - written;
#pragma unroll
        for (uint32_t row = 0; row < CHUNK_ROWS; row++) {
            values[row] = space.marks[row * WARP + lane];
            if (values[row] >= reaches_memory + row * WARP)
                values[row] = (own - values[row] + (IS_DISTANCE - 1))[row * WARP];
        }
        __syncwarp();
        clear_marks();
#pragma unroll
        for (uint32_t row = 0; row < CHUNK_ROWS; row++) {
            uint32_t value = values[row];
            if (value >= IS_DISTANCE + lane)
                value = space.bytes[row * WARP + lane - distance_of(value)];
            /* Within a row, each turn fetches a byte or doubles the reach. */
            while (__any_sync(WHOLE_WARP, value >= IS_DISTANCE)) {
                const uint32_t source = __shfl_sync(WHOLE_WARP, value, lane - distance_of(value));
                const uint32_t next = source >= IS_DISTANCE ? value + distance_of(source) : source;
                value = value >= IS_DISTANCE ? next : value;
            }
            space.bytes[row * WARP + lane] = value;
            __syncwarp();
        }

        if (limit - written == CHUNK_SIZE)
            ((uint2 *)(origin + chunk))[lane] = ((const uint2 *)space.bytes)[lane];
        else
#pragma unroll 1
            for (uint32_t at = written + lane; at < limit; at += WARP)
                origin[at] = space.bytes[at - chunk];
        written = limit;
    }

    __device__ static uint32_t distance_of(uint32_t mark)
    {
        return mark - IS_DISTANCE + 1;
    }

    chunk_space &space;
    uint8_t *const origin;
    const uint32_t begin, end;
    uint32_t written, marked;        /* bytes are in memory, and tokens known, up to here */
    uint32_t open_mark = IS_LITERAL; /* of the token that reaches into the next chunk */
};

} // namespace codec
