/* Reads a DEFLATE stream, each lane at a bit position of its own. */
#pragma once

#include "codec_lanes.cuh"

namespace codec
{

/* Bit positions count from `units`. What lies past `end` can be read, but means nothing: whoever
 * consumes it must refuse the stream. */
struct bit_stream {
    const uint4 *units;
    uint32_t end;
};

/* A lane's next words. With 32 places being read, some lane would miss the cache at every symbol
 * and stall the rest; a column of shared memory never does, and has no bank conflicts. */
constexpr uint32_t RING_WORDS = 16;
using bit_rings = uint32_t[RING_WORDS][WARP];

class bit_reader
{
  public:
    /* Bits that may be consumed after each refill(), with one more peek() before the next. */
    static constexpr uint32_t REFILL_BITS = 224;

    uint32_t position;

    __device__ bit_reader(bit_stream stream, bit_rings &rings, uint32_t start)
        : position(start), stream(stream), ring(&rings[0][this_lane()]), filled(start / UNIT_BITS)
    {
        fetch();
    }

    __device__ void refill()
    {
#pragma unroll 1
        while (filled * UNIT_BITS < position + REFILL_BITS + 64) {
            uint32_t *words = ring + filled * 4 % RING_WORDS * WARP;
            words[0 * WARP] = fetched.x;
            words[1 * WARP] = fetched.y;
            words[2 * WARP] = fetched.z;
            words[3 * WARP] = fetched.w;
            filled++;
            fetch();
        }
    }

    /* The next 32 bits. */
    __device__ uint32_t peek() const
    {
        const uint32_t word = position / 32;
        return __funnelshift_r(ring[word % RING_WORDS * WARP], ring[(word + 1) % RING_WORDS * WARP],
                               position);
    }

    __device__ uint32_t take(uint32_t bits)
    {
        const uint32_t value = low_bits(peek(), bits);
        position += bits;
        return value;
    }

  private:
    static constexpr uint32_t UNIT_BITS = 8 * sizeof(uint4);
    static_assert(REFILL_BITS + 64 + UNIT_BITS + 32 <= 32 * RING_WORDS, "unread words stay");

    /* One unit ahead of the ring, so that the load has landed when it is needed. */
    __device__ void fetch()
    {
        fetched = __ldg(stream.units + min(filled, stream.end / UNIT_BITS));
    }

    bit_stream stream;
    uint32_t *ring;
    uint32_t filled;
    uint4 fetched;
};

} // namespace codec
