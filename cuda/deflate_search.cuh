/* Match search: gives every position the known match that reaches farthest from it.
 *
 * Hash chains would be walked one link at a time. Instead, each position is hashed by keys of
 * several lengths into one table, whose entries carry a check of the hash. The longest key that
 * hits names the best candidate without a look at the data, and only that one is measured, both
 * forwards and backwards. A running maximum then hands each match on to the positions inside it.
 *
 * A thread block takes a slice at a time. All its writes to the table are maxima, and barriers keep
 * them apart from reads, so the result does not depend on timing. */
#pragma once

#include "deflate_window.cuh"

namespace codec
{

/* A key is looked up at every position but entered only at multiples of `stride`, which leaves room
 * in the table. Measuring backwards recovers the start of a match that is found late. */
struct key_shape {
    uint32_t bytes, stride;
};

/* A thread hashes POSITIONS neighbouring positions and measures one candidate for them all. */
struct thorough_search {
    static constexpr uint32_t POSITIONS = 2, KEYS = 4, UNITS_BACK = 2;
    static constexpr uint32_t SHARED_BYTES = 99 << 10; /* all that sm_86 has */

    __host__ __device__ static constexpr key_shape key(uint32_t rank)
    {
        constexpr key_shape keys[KEYS] = {{3, 1}, {6, 2}, {12, 4}, {32, 4}};
        return keys[rank];
    }
};

struct fast_search {
    static constexpr uint32_t POSITIONS = 4, KEYS = 2, UNITS_BACK = 1;
    static constexpr uint32_t SHARED_BYTES = 55 << 10; /* four to a multiprocessor on sm_90 */

    __host__ __device__ static constexpr key_shape key(uint32_t rank)
    {
        constexpr key_shape keys[KEYS] = {{4, 2}, {16, 4}};
        return keys[rank];
    }
};

/* A match shorter than this may well lose to its literals. */
constexpr uint32_t GOOD_MATCH = 6;

/* The hash table takes the rest of the shared memory. */
struct search_space {
    window history;
    uint32_t reaches[SLICE_SIZE]; /* of the best match that starts at each position */
    uint32_t warp_reaches[WARP];
    uint32_t likely_literals[BYTE_VALUES];
};

/* Reaches compare by the end of the match within its slice, then by nearness. */
__device__ inline uint32_t make_reach(uint32_t end, uint32_t distance)
{
    return end << 16 | (0x10000 - distance);
}

__device__ inline uint32_t reach_end(uint32_t reach)
{
    return reach >> 16;
}

__device__ inline uint32_t reach_distance(uint32_t reach)
{
    return (~reach & 0xffff) + 1;
}

/* One thread's keys in one slice. An entry is a position above 16 check bits. Positions are
 * reversed within their slice, so that the greatest entry is the first of the latest slice: read
 * once more after the slice has been entered, it finds repeats inside the slice. */
template <class search> class key_set
{
    static constexpr uint32_t POSITIONS = search::POSITIONS, KEYS = search::KEYS;
    static constexpr uint32_t KEY_WORDS = (search::key(KEYS - 1).bytes + 3) / 4;
    static_assert(KEY_WORDS + 2 <= window::RUN_WORDS, "keys are read as one run");

  public:
    /* Hashes the keys, and reads what earlier slices left. */
    __device__ key_set(const window &history, uint32_t first, uint32_t *table, uint32_t table_size)
        : first(first)
    {
        const uint32_t *run = history.run_at(first);
#pragma unroll
        for (uint32_t i = 0; i < POSITIONS; i++) {
            const uint32_t shift = 8 * (first % 4 + i), place = reversed(first + i);
            const auto word = [&](uint32_t w) {
                return __funnelshift_r(run[w], run[w + 1], shift);
            };
            uint64_t sum = 0;
#pragma unroll
            for (uint32_t rank = 0, w = 0; rank < KEYS; rank++) {
                const uint32_t bytes = search::key(rank).bytes;
#pragma unroll
                for (; w < bytes / 4; w++)
                    sum += (uint64_t)word(w) * multiplier(w);
                /* The set bit keeps a key apart from a longer one that ends in zeros. */
                const uint32_t rest = low_bits(word(w), bytes % 4 * 8) | 1 << bytes % 4 * 8;
                const uint64_t hash = sum + (uint64_t)rest * multiplier(w);
                key &own = keys[rank][i];
                own.slot = &table[__umulhi(hash, table_size)];
                own.entry = __byte_perm(hash >> 32, place, 0x5410);
                own.earlier = *own.slot;
            }
        }
    }

    __device__ void enter() const
    {
#pragma unroll
        for (uint32_t rank = 0; rank < KEYS; rank++)
#pragma unroll
            for (uint32_t i = 0; i < POSITIONS; i++)
                if ((first + i) % search::key(rank).stride == 0)
                    atomicMax(keys[rank][i].slot, keys[rank][i].entry);
    }

    /* Picks the hit of the longest key, once the whole slice has been entered. */
    __device__ bool choose(uint32_t &position, uint32_t &distance) const
    {
        constexpr uint32_t NO_HIT = 0xffff;
        uint32_t hit = NO_HIT; /* an entry, with which position hit it in place of the check */
#pragma unroll
        for (uint32_t rank = 0; rank < KEYS; rank++) {
#pragma unroll
            for (int i = POSITIONS - 1; i >= 0; i--) {
                const key &own = keys[rank][i];
                const uint32_t latest = *own.slot;
                if (checks_agree(own.earlier, own.entry))
                    hit = __byte_perm(i, own.earlier, 0x7610);
                if (checks_agree(latest, own.entry) & (latest > own.entry))
                    hit = __byte_perm(i, latest, 0x7610);
            }
        }
        position = first + (hit & 0xffff);
        distance = position - reversed(hit >> 16);
        return hit != NO_HIT && distance - 1 < window::REACH;
    }

  private:
    struct key {
        uint32_t *slot, entry, earlier;
    };

    /* Of 15 bits: nvcc turns a test of 16 into three instructions. */
    __device__ static bool checks_agree(uint32_t a, uint32_t b)
    {
        return ((a ^ b) & 0x7fff) == 0;
    }

    __device__ static uint32_t reversed(uint32_t position)
    {
        return position ^ (SLICE_SIZE - 1);
    }

    /* Odd, and unrelated from one word to the next. */
    __device__ static constexpr uint32_t multiplier(uint32_t word)
    {
        const uint64_t mixed = (word + 1) * 0x9e3779b97f4a7c15;
        return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32 | 0x80000001;
    }

    const uint32_t first;
    key keys[KEYS][POSITIONS];
};

template <class search>
__device__ inline void measure_candidate(search_space &space, const key_set<search> &keys,
                                         span slice)
{
    uint32_t position, distance;
    if (!keys.choose(position, distance))
        return;
    const int back = position - position % window::UNIT - search::UNITS_BACK * window::UNIT;
    const span bounds = {(uint32_t)max(back, (int)max(slice.begin, distance)),
                         min(position + LONGEST_TOKEN, slice.end)};
    const span match = space.history.match(position, distance, bounds);
    if (match.begin + MIN_MATCH <= match.end)
        atomicMax(&space.reaches[match.begin - slice.begin],
                  make_reach(match.end - slice.begin, distance));
}

/* Takes this thread's reaches out, and runs the maximum along its warp. */
template <uint32_t POSITIONS>
__device__ inline void take_reaches(search_space &space, uint32_t (&reaches)[POSITIONS])
{
    uint32_t greatest = 0;
#pragma unroll
    for (uint32_t i = 0; i < POSITIONS; i++) {
        uint32_t &reach = space.reaches[threadIdx.x * POSITIONS + i];
        reaches[i] = greatest = max(greatest, reach);
        reach = 0;
    }
    greatest = running_max(greatest);
    if (this_lane() == WARP - 1)
        space.warp_reaches[threadIdx.x / WARP] = greatest;
    const uint32_t before = __shfl_up_sync(WHOLE_WARP, greatest, 1);
#pragma unroll
    for (uint32_t &reach : reaches)
        reach = max(reach, this_lane() ? before : 0);
}

template <uint32_t POSITIONS>
__device__ inline void write_tokens(search_space &space, const uint32_t (&reaches)[POSITIONS],
                                    uint32_t slice, uint32_t size, token_grid &grid)
{
    const uint32_t first = threadIdx.x * POSITIONS, position = slice * SLICE_SIZE + first;
    const uint32_t bytes = *space.history.run_at(position) >> first % 4 * 8;
    const uint32_t inherited =
        max_of_lanes(this_lane() < threadIdx.x / WARP ? space.warp_reaches[this_lane()] : 0);
    struct alignas(4 * POSITIONS) vector {
        uint32_t tokens[POSITIONS];
    } own;
#pragma unroll
    for (uint32_t i = 0; i < POSITIONS; i++) {
        const uint32_t reach = max(reaches[i], inherited), byte = bytes >> 8 * i & 0xff;
        const int length = min((int)(reach_end(reach) - first - i), (int)LONGEST_TOKEN);
        own.tokens[i] =
            length < (int)MIN_MATCH ? byte : make_token(byte, length, reach_distance(reach));
        if (length < (int)GOOD_MATCH && position + i < size)
            atomicAdd(&space.likely_literals[byte], 1);
    }
    *(vector *)grid.at(slice, first) = own;
}

template <class search> constexpr uint32_t SEARCH_THREADS = SLICE_SIZE / search::POSITIONS;

/* Three slices are under way at once, to share two barriers: one is searched, the one before it is
 * written out, and the literal counts of the one before that. */
template <class search>
__global__ void __launch_bounds__(SEARCH_THREADS<search>, 1024 / SEARCH_THREADS<search>)
    search_kernel(block_group group, uint32_t table_size)
{
    extern __shared__ uint4 search_memory[];
    search_space &space = *(search_space *)search_memory;
    uint32_t *const table = (uint32_t *)(&space + 1);
    constexpr uint32_t THREADS = SEARCH_THREADS<search>, SLICE_WORDS = SLICE_SIZE / 4;
    static_assert(THREADS >= SLICE_WORDS && THREADS >= BYTE_VALUES, "a thread to each");

    block_work &work = group.work[blockIdx.x];
    const uint8_t *const data = group.data(blockIdx.x);
    const uint32_t size = group.size(blockIdx.x), slices = group.slices(blockIdx.x);
    const uint32_t thread = threadIdx.x;
    for (uint32_t i = thread; i < table_size; i += THREADS)
        table[i] = 0;
    for (uint32_t i = thread; i < SLICE_SIZE; i += THREADS)
        space.reaches[i] = 0;
    if (thread < BYTE_VALUES)
        space.likely_literals[thread] = 0;
    for (uint32_t i = thread; i < SLICE_WORDS + window::RUN_WORDS; i += THREADS) {
        word_in_transit word = {4 * i, 0, 0};
        word.fetch(data, size);
        word.put(space.history, data, size);
    }
    __syncthreads();

    const auto write_literal_counts = [&](uint32_t slice) {
        if (thread < BYTE_VALUES) {
            work.likely_literals[slice][thread] = space.likely_literals[thread];
            space.likely_literals[thread] = 0;
        }
    };
    const bool loads = thread + SLICE_WORDS >= THREADS;
    word_in_transit ahead = {SLICE_SIZE + 4 * (window::RUN_WORDS + thread % SLICE_WORDS), 0, 0};
    if (loads)
        ahead.fetch(data, size);
    uint32_t reaches[search::POSITIONS];
    for (uint32_t slice = 0; slice < slices; slice++) {
        const uint32_t begin = slice * SLICE_SIZE;
        const key_set<search> keys(space.history, begin + thread * search::POSITIONS, table,
                                   table_size);
        __syncthreads();
        keys.enter();
        take_reaches(space, reaches);
        if (slice >= 2)
            write_literal_counts(slice - 2);
        if (loads) {
            ahead.put(space.history, data, size);
            ahead.position += SLICE_SIZE;
            ahead.fetch(data, size);
        }
        __syncthreads();
        if (slice >= 1)
            write_tokens(space, reaches, slice - 1, size, work.grid);
        measure_candidate(space, keys, {begin, min(begin + SLICE_SIZE, size)});
    }

    __syncthreads();
    take_reaches(space, reaches);
    if (slices >= 2)
        write_literal_counts(slices - 2);
    __syncthreads();
    write_tokens(space, reaches, slices - 1, size, work.grid);
    __syncthreads();
    write_literal_counts(slices - 1);
}

} // namespace codec
