/* Length-limited Huffman codes, by one warp. */
#pragma once

#include "deflate_work.cuh"

namespace codec
{

/* Lives in shared memory. Nodes are numbered with the leaves first, lightest first. */
class huffman_builder
{
  public:
    /* Gives each symbol its codeword, or 0 if unused. The code is always complete, as zlib wants:
     * an unused symbol stands in where fewer than two are used. */
    __device__ void build(const uint32_t *counts, uint32_t symbols, uint32_t max_bits,
                          uint32_t *codewords)
    {
        __syncwarp();
        const uint32_t leaves = sort_leaves(counts, symbols);
        if (this_lane() == 0)
            join_nodes(leaves);
        count_lengths(leaves, max_bits);
        for (uint32_t symbol = this_lane(); symbol < symbols; symbol += WARP)
            codewords[symbol] = 0;
        __syncwarp();

        /* The lightest leaves take the longest codewords. */
        for (uint32_t leaf = this_lane(); leaf < leaves; leaf += WARP) {
            uint32_t length = max_bits;
            for (uint32_t taken = of_length[length]; taken <= leaf; taken += of_length[length])
                length--;
            codewords[leaf_symbols[leaf]] = length << CODEWORD_LENGTH_SHIFT;
        }
        number_codewords(symbols, codewords);
    }

  private:
    __device__ uint32_t sort_leaves(const uint32_t *counts, uint32_t symbols)
    {
        constexpr uint32_t SYMBOL_BITS = 9;
        uint32_t *const keys = weights + LITLEN_SYMBOLS;
        uint32_t leaves = 0;
        for (uint32_t first = 0; first < symbols; first += WARP) {
            const uint32_t symbol = first + this_lane();
            const uint32_t count = symbol < symbols ? counts[symbol] : 0;
            const uint32_t used = __ballot_sync(WHOLE_WARP, count);
            if (count)
                keys[leaves + __popc(low_bits(used, this_lane()))] = count << SYMBOL_BITS | symbol;
            leaves += __popc(used);
        }
        for (uint32_t symbol = 0; leaves < 2; symbol++) {
            if (!counts[symbol] && this_lane() == 0)
                keys[leaves] = symbol;
            leaves += !counts[symbol];
        }
        __syncwarp();

        /* Keys are distinct, so the number of smaller ones is a key's place. */
        for (uint32_t i = this_lane(); i < leaves; i += WARP) {
            const uint32_t key = keys[i];
            uint32_t place = 0;
#pragma unroll 8
            for (uint32_t other = 0; other < leaves; other++)
                place += keys[other] < key;
            weights[place] = key >> SYMBOL_BITS;
            leaf_symbols[place] = low_bits(key, SYMBOL_BITS);
        }
        __syncwarp();
        return leaves;
    }

    /* Joins are made in order of weight, so the lightest node is the next leaf or the next join. */
    __device__ void join_nodes(uint32_t leaves)
    {
        uint32_t leaf = 0, join = leaves;
        for (uint32_t made = leaves; made < 2 * leaves - 1; made++) {
            uint32_t weight = 0;
#pragma unroll
            for (uint32_t child = 0; child < 2; child++) {
                const uint32_t leaf_weight = leaf < leaves ? weights[leaf] : UINT32_MAX;
                const uint32_t join_weight = join < made ? weights[join] : UINT32_MAX;
                parents[leaf_weight <= join_weight ? leaf++ : join++] = made;
                weight += min(leaf_weight, join_weight);
            }
            weights[made] = weight;
        }
    }

    __device__ void count_lengths(uint32_t leaves, uint32_t max_bits)
    {
        if (this_lane() <= MAX_CODE_BITS)
            of_length[this_lane()] = 0;
        __syncwarp();
        uint32_t space = 0;
        for (uint32_t leaf = this_lane(); leaf < leaves; leaf += WARP) {
            uint32_t length = 0;
            for (uint32_t node = leaf; node != 2 * leaves - 2 && length < max_bits; length++)
                node = parents[node];
            atomicAdd(&of_length[length], 1);
            space += 1 << (max_bits - length);
        }
        space = sum_of_lanes(space);
        __syncwarp();

        /* Cutting deep leaves to max_bits overfills the code. Each turn frees one place, by moving
         * such a leaf beside the deepest one that has room to go down. */
        for (; this_lane() == 0 && space > 1u << max_bits; space--) {
            uint32_t length = max_bits - 1;
            while (!of_length[length])
                length--;
            of_length[length]--;
            of_length[length + 1] += 2;
            of_length[max_bits]--;
        }
    }

    /* Canonical codewords count up by length, then by symbol. */
    __device__ void number_codewords(uint32_t symbols, uint32_t *codewords)
    {
        const uint32_t lane = this_lane(), unused_bits = MAX_CODE_BITS - min(lane, MAX_CODE_BITS);
        const uint32_t space = lane <= MAX_CODE_BITS ? of_length[lane] << unused_bits : 0;
        const uint32_t first_codeword = (running_sum(space) - space) >> unused_bits;
        __syncwarp();
        if (lane <= MAX_CODE_BITS)
            of_length[lane] = first_codeword;
        __syncwarp();
        for (uint32_t first = 0; first < symbols; first += WARP) {
            const uint32_t symbol = first + lane;
            const uint32_t length =
                symbol < symbols ? codewords[symbol] >> CODEWORD_LENGTH_SHIFT : 0;
            const uint32_t peers = __match_any_sync(WHOLE_WARP, length);
            const uint32_t codeword = of_length[length] + __popc(low_bits(peers, lane));
            __syncwarp();
            if (length)
                codewords[symbol] |= __brev(codeword) >> (32 - length);
            if (peers >> lane == 1)
                of_length[length] = codeword + 1;
            __syncwarp();
        }
    }

    uint32_t weights[2 * LITLEN_SYMBOLS];
    uint32_t of_length[MAX_CODE_BITS + 1]; /* how many codewords; at last, the next one */
    uint16_t parents[2 * LITLEN_SYMBOLS];
    uint16_t leaf_symbols[LITLEN_SYMBOLS];
};

} // namespace codec
