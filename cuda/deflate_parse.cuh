/* Parsing: a thread to each slice picks its cheapest path through literals and matches. */
#pragma once

#include "deflate_work.cuh"

namespace codec
{

/* A trial parse of the start of each slice gives prices almost as good as a whole one would. */
constexpr uint32_t TRIAL_SIZE = SLICE_SIZE / 4;

/* Before anything has been counted, and without extra bits. */
constexpr uint32_t FIRST_LENGTH_PRICE = 6 * PRICE_OF_BIT, FIRST_DISTANCE_PRICE = 18;
constexpr uint32_t FIRST_LITERAL_SURCHARGE = 1; /* for the code space that lengths will take */

/* Of a match too short to be coded. Its literals are always cheaper. */
constexpr uint32_t PROHIBITIVE_PRICE = UINT8_MAX;
static_assert((MIN_MATCH - 1) * MAX_SYMBOL_PRICE < PROHIBITIVE_PRICE, "it must never be chosen");
static_assert(SLICE_SIZE * MAX_SYMBOL_PRICE <= UINT16_MAX, "a slice's price takes 16 bits");

/* Extra bits included. */
struct price_list {
    uint8_t literals[BYTE_VALUES];
    uint8_t lengths[LONGEST_TOKEN]; /* from 1 */
    uint8_t distance_slots[DISTANCE_SYMBOLS];
};

struct parse_space {
    price_list prices[MAX_SEGMENTS];
    union {
        /* For each slice, a ring of the prices from a position to the end. */
        uint16_t remaining[LONGEST_TOKEN][SLICES];
        uint32_t counts[MAX_SEGMENTS][SYMBOLS];
    };
};

/* Fills a list, by one warp, from a function that prices symbols. */
template <typename pricer> __device__ inline void set_prices(price_list &prices, pricer price_of)
{
    static_assert(BYTE_VALUES == LONGEST_TOKEN && DISTANCE_SYMBOLS == WARP, "one loop for all");
    for (uint32_t i = this_lane(); i < BYTE_VALUES; i += WARP) {
        const slot_value length = length_slot(max(i + 1, MIN_MATCH));
        const uint32_t price =
            price_of(FIRST_LENGTH_SYMBOL + length.slot) + PRICE_OF_BIT * length.extra_bits;
        prices.literals[i] = price_of(i);
        prices.lengths[i] = i + 1 < MIN_MATCH ? PROHIBITIVE_PRICE : price;
    }
    prices.distance_slots[this_lane()] = price_of(FIRST_DISTANCE_SYMBOL + this_lane()) +
                                         PRICE_OF_BIT * distance_extra_bits(this_lane());
}

__device__ inline void guess_prices(price_list &prices, const segment_work &segment)
{
    set_prices(prices, [&](uint32_t symbol) {
        if (symbol < BYTE_VALUES)
            return min(segment.literal_prices[symbol] + FIRST_LITERAL_SURCHARGE, MAX_SYMBOL_PRICE);
        return symbol < FIRST_DISTANCE_SYMBOL ? FIRST_LENGTH_PRICE : FIRST_DISTANCE_PRICE;
    });
}

__device__ inline void learn_prices(price_list &prices, const uint32_t *counts)
{
    uint32_t litlens = 0;
    for (uint32_t i = this_lane(); i < LITLEN_SYMBOLS; i += WARP)
        litlens += counts[i];
    litlens = sum_of_lanes(litlens);
    const uint32_t distances = sum_of_lanes(counts[FIRST_DISTANCE_SYMBOL + this_lane()]);
    set_prices(prices, [&](uint32_t symbol) {
        return symbol_price(counts[symbol], symbol < FIRST_DISTANCE_SYMBOL ? litlens : distances);
    });
}

/* Works backwards through the first `size` positions of this thread's slice, and notes at each
 * whether its match is the cheaper way to the end. Positions past the block's end are literals. */
__device__ inline void choose_tokens(block_work &work, parse_space &space, const price_list &prices,
                                     uint32_t size)
{
    if (!size)
        return;
    /* The two warps share each word of a row, so that every lane has a bank of its own. */
    const uint32_t slice = threadIdx.x, column = this_lane() * (SLICES / WARP) + slice / WARP;
    const auto remaining = [&](uint32_t position) -> uint16_t & {
        return space.remaining[position % LONGEST_TOKEN][column];
    };
    const uint32_t batches = (size + BATCH_TOKENS - 1) / BATCH_TOKENS, end = batches * BATCH_TOKENS;
    uint32_t best = remaining(end) = 0;
    token_batch next;
    next.load(work.grid, slice, batches - 1);
    for (uint32_t batch = batches; batch--;) {
        /* Looked up first, so that only one load of each step waits for the step before. */
        uint32_t literal_prices[BATCH_TOKENS], match_prices[BATCH_TOKENS], ends[BATCH_TOKENS];
#pragma unroll
        for (uint32_t i = 0; i < BATCH_TOKENS; i++) {
            const uint32_t token = next.tokens[i], position = batch * BATCH_TOKENS + i;
            const uint32_t length = min(token_length(token), end - position);
            literal_prices[i] = prices.literals[token_byte(token)];
            match_prices[i] = prices.lengths[length - 1] +
                              prices.distance_slots[distance_slot(token_distance(token)).slot];
            ends[i] = position + length;
        }
        if (batch)
            next.load(work.grid, slice, batch - 1);
        uint32_t choices = 0;
#pragma unroll
        for (int i = BATCH_TOKENS - 1; i >= 0; i--) {
            const uint32_t by_literal = literal_prices[i] + best;
            const uint32_t by_match = match_prices[i] + remaining(ends[i]);
            choices = __funnelshift_l(by_match - by_literal, choices, 1);
            remaining(batch * BATCH_TOKENS + i) = best = min(by_literal, by_match);
        }
        work.choices[batch][slice] = choices;
    }
}

/* Calls visit(token) along the chosen path. A literal's token is its byte alone. */
template <typename visitor>
__device__ inline void follow_path(block_work &work, uint32_t size, visitor visit)
{
    if (!size)
        return;
    const uint32_t slice = threadIdx.x;
    token_batch next;
    next.load(work.grid, slice, 0);
    uint32_t next_choices = work.choices[0][slice], position = 0;
    for (uint32_t first = 0; first < size; first += BATCH_TOKENS) {
        const token_batch batch = next;
        const uint32_t choices = next_choices;
        if (first + BATCH_TOKENS < size) {
            next.load(work.grid, slice, first / BATCH_TOKENS + 1);
            next_choices = work.choices[first / BATCH_TOKENS + 1][slice];
        }
#pragma unroll
        for (uint32_t i = 0; i < BATCH_TOKENS; i++) {
            const uint32_t token = choices >> i & 1 ? batch.tokens[i] : token_byte(batch.tokens[i]);
            if ((position == first + i) & (position < size)) {
                position += token_length(token);
                visit(token);
            }
        }
    }
}

/* Moves the chosen tokens to the front of the slice, and returns their number. */
__device__ inline uint32_t keep_path(block_work &work, uint32_t size)
{
    uint4 latest = {};
    uint32_t count = 0;
    const auto keep = [&](uint32_t token) {
        latest = {latest.y, latest.z, latest.w, token};
        if (++count % 4 == 0)
            *(uint4 *)work.grid.at(threadIdx.x, count - 4) = latest;
    };
    follow_path(work, size, keep);
    const uint32_t kept = count;
    while (count % 4)
        keep(0);
    return kept;
}

__device__ inline void count_token(uint32_t *counts, uint32_t token)
{
    const bool is_match = token_length(token) > 1;
    const uint32_t length_symbol = FIRST_LENGTH_SYMBOL + length_slot(token_length(token)).slot;
    atomicAdd(&counts[is_match ? length_symbol : token], 1);
    if (is_match)
        atomicAdd(&counts[FIRST_DISTANCE_SYMBOL + distance_slot(token_distance(token)).slot], 1);
}

/* Leaves each slice's tokens, and each segment's symbol counts. */
static __global__ void __launch_bounds__(SLICES) parse_kernel(block_group group, bool with_trial)
{
    __shared__ parse_space space;
    block_work &work = group.work[blockIdx.x];
    const uint32_t slice = threadIdx.x, warp = slice / WARP, warps = SLICES / WARP;
    const uint32_t segments = work.segment_count(), segment = work.segment_of(slice);
    const uint32_t block_size = group.size(blockIdx.x);
    const uint32_t size = min(block_size - min(slice * SLICE_SIZE, block_size), SLICE_SIZE);

    for (uint32_t s = warp; s < segments; s += warps)
        guess_prices(space.prices[s], work.segments[s]);
    for (bool trial = with_trial;; trial = false) {
        __syncthreads();
        choose_tokens(work, space, space.prices[segment], trial ? min(size, TRIAL_SIZE) : size);
        __syncthreads();
        for (uint32_t s = 0; s < segments; s++)
            for (uint32_t i = slice; i < SYMBOLS; i += SLICES)
                space.counts[s][i] = 0;
        __syncthreads();
        if (!trial)
            break;
        follow_path(work, min(size, TRIAL_SIZE),
                    [&](uint32_t token) { count_token(space.counts[segment], token); });
        __syncthreads();
        for (uint32_t s = warp; s < segments; s += warps)
            learn_prices(space.prices[s], space.counts[s]);
    }

    const uint32_t count = work.token_counts[slice] = keep_path(work, size);
    for_each_token(work.grid, slice, count,
                   [&](uint32_t token) { count_token(space.counts[segment], token); });
    __syncthreads();
    for (uint32_t s = 0; s < segments; s++)
        for (uint32_t i = slice; i < SYMBOLS; i += SLICES)
            work.segments[s].counts[i] = i == END_OF_BLOCK ? 1 : space.counts[s][i];
}

} // namespace codec
