/* How the kernels that count edits see a pair: as bit planes, so that one operation compares a
 * letter with 32 others. The pair's space holds the query's blocks, the target's, and for a pair
 * that is not narrow a byte of work area for each target base. */
#ifndef BAMSIFT_ALIGN_PLANES_H
#define BAMSIFT_ALIGN_PLANES_H

#include "align/pairs.h"

enum { PLANE_BASES = 32, N_PLANES = 4 };

/* Bit i of plane p is bit p of letter i. A query's N, and all that lies outside a query, is 0. All
 * that lies outside a target is N. So none of these matches anything. */
struct planes {
    uint32_t bits[N_PLANES];
} __attribute__((aligned(PAIR_ALIGNMENT)));

struct packed {
    struct planes *blocks;
    uint32_t n_blocks;
    uint32_t outside; /* each plane of the blocks before and after those */
};

SHARED uint32_t blocks_of(uint32_t length)
{
    return (length + PLANE_BASES - 1) / PLANE_BASES;
}

SHARED struct packed packed_query(const struct pair_set *set, const struct pair *pair)
{
    struct packed query = {(struct planes *)(set->arena + pair->offset),
                           blocks_of(pair->query_length), 0};
    return query;
}

SHARED struct packed packed_target(const struct pair_set *set, const struct pair *pair)
{
    struct packed query = packed_query(set, pair);
    struct packed target = {query.blocks + query.n_blocks, blocks_of(pair->target_length),
                            UINT32_MAX};
    return target;
}

SHARED uint64_t pair_planes_size(const struct pair *pair)
{
    return sizeof(struct planes) * (blocks_of(pair->query_length) + blocks_of(pair->target_length));
}

SHARED struct planes block_at(const struct packed *sequence, int32_t index)
{
    uint32_t outside = sequence->outside;
    struct planes block = {{outside, outside, outside, outside}};
    if ((uint32_t)index < sequence->n_blocks)
        block = sequence->blocks[index];
    return block;
}

/* The 32 letters from any position on, even a negative one. */
SHARED struct planes planes_from(const struct packed *sequence, int32_t position)
{
    struct planes low = block_at(sequence, position >> 5);
    struct planes high = block_at(sequence, (position >> 5) + 1);
    for (uint32_t p = 0; p < N_PLANES; p++)
        low.bits[p] = (uint32_t)(((uint64_t)high.bits[p] << 32 | low.bits[p]) >> (position & 31));
    return low;
}

/* Stores a block of which the first `count` letters are the sequence's. */
SHARED void store_block(const struct packed *sequence, uint32_t index, struct planes block,
                        uint32_t count)
{
    uint32_t inside = count < PLANE_BASES ? (1U << count) - 1 : UINT32_MAX;
    inside &= block.bits[0] | block.bits[1] | block.bits[2] | block.bits[3];
    for (uint32_t p = 0; p < N_PLANES; p++)
        block.bits[p] = (block.bits[p] & inside) | (sequence->outside & ~inside);
    sequence->blocks[index] = block;
}

/* The multiplication gathers them in the highest byte. */
SHARED uint32_t bit_of_each_byte(uint64_t bytes, uint32_t bit)
{
    return (uint32_t)((bytes >> bit & 0x0101010101010101) * 0x0102040810204080 >> 56);
}

SHARED void pack_letters(const struct packed *sequence, const uint8_t *letters, uint32_t length,
                         uint32_t lane, uint32_t lanes)
{
    for (uint32_t index = lane; index < sequence->n_blocks; index += lanes) {
        struct planes block = {{0, 0, 0, 0}};
        for (uint32_t at = 0; at < PLANE_BASES; at += 8) {
            uint64_t eight = load_u64(letters + index * PLANE_BASES + at);
            for (uint32_t p = 0; p < N_PLANES; p++)
                block.bits[p] |= bit_of_each_byte(eight, p) << at;
        }
        store_block(sequence, index, block, length - index * PLANE_BASES);
    }
}

/* Diagonals run from -limit upwards. */
SHARED int64_t count_diagonals(const struct pair_set *set, const struct pair *pair)
{
    int64_t spare = set->whole ? 0 : (int64_t)pair->target_length - pair->query_length;
    return spare + 2 * (int64_t)pair->limit + 1;
}

SHARED bool lengths_reject(const struct pair_set *set, const struct pair *pair)
{
    return set->whole && MAX_OF(pair->query_length, pair->target_length) -
                                 MIN_OF(pair->query_length, pair->target_length) >
                             pair->limit;
}

/* A narrow pair's diagonals fit in a few words, with room to shift them over a group of bases. Its
 * letters match only if they are equal. */
enum { NARROW_WORDS = 4, NARROW_GROUP = 8 };

SHARED uint32_t words_for_diagonals(const struct pair_set *set, const struct pair *pair)
{
    int64_t bits = MAX_OF(count_diagonals(set, pair), 1) + NARROW_GROUP - 1;
    return (uint32_t)((bits + 31) / 32);
}

SHARED bool pair_is_narrow(const struct pair_set *set, const struct pair *pair)
{
    return !set->conversion && words_for_diagonals(set, pair) <= NARROW_WORDS;
}

SHARED uint64_t pair_size_for_edits(const struct pair_set *set, const struct pair *pair)
{
    uint64_t work = pair_is_narrow(set, pair) ? 0 : pair->target_length;
    return pair_planes_size(pair) + round_up(work, PAIR_ALIGNMENT);
}

#endif
