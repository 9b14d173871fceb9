/* Bases as 4-bit codes, two a byte, as BAM stores them. The reference is packed the same way. */
#ifndef BAMSIFT_RECORD_BASES_H
#define BAMSIFT_RECORD_BASES_H

#include "base/portable.h"

enum { BASE_EQUALS = 0, BASE_A = 1, BASE_C = 2, BASE_G = 4, BASE_T = 8, BASE_N = 15 };

#define LOWEST_BIT_OF_BASES 0x1111111111111111

struct contig {
    uint64_t start;  /* of its bases in the genome, which is an even number */
    uint32_t length; /* by the header */
    uint32_t known;  /* how many bases the reference has: 0 if it lacks the contig */
};

struct genome {
    const struct contig *contigs;
    const uint8_t *bases; /* NULL without a reference */
    int32_t n_contigs;
};

/* The genome is loaded in pieces of this many bases, when a record first needs them. */
enum { GENOME_PIECE = 1 << 20 };

SHARED uint32_t base_at(const uint8_t *bases, uint64_t index)
{
    return bases[index / 2] >> (index % 2 ? 0 : 4) & 15;
}

SHARED bool base_is_definite(uint32_t base)
{
    return (1 << BASE_A | 1 << BASE_C | 1 << BASE_G | 1 << BASE_T) >> base & 1;
}

/* Sixteen bases, the first in the highest four bits. */
SHARED uint64_t sixteen_bases(const uint8_t *bases, uint64_t index)
{
    const uint8_t *at = bases + index / 2;
    uint32_t shift = index % 2 * 4;
    return swap_bytes(load_u64(at)) << shift | (uint32_t)at[8] >> (8 - shift);
}

/* The next four give a word with the lowest bit set of each base that qualifies. */

SHARED uint64_t bases_not_zero(uint64_t word)
{
    word |= word >> 2;
    return (word | word >> 1) & LOWEST_BIT_OF_BASES;
}

SHARED uint64_t bases_that_are_n(uint64_t word)
{
    word &= word >> 2;
    return word & word >> 1 & LOWEST_BIT_OF_BASES;
}

SHARED uint64_t first_bases(uint32_t count)
{
    return count >= 16 ? LOWEST_BIT_OF_BASES : ~(UINT64_MAX >> 4 * count) & LOWEST_BIT_OF_BASES;
}

/* calmd's rule: equal codes other than N match, and so does = in the read. */
SHARED uint64_t bases_mismatched(uint64_t read, uint64_t reference)
{
    return (bases_not_zero(read ^ reference) & bases_not_zero(read)) | bases_that_are_n(read);
}

/* Clears the first base of such a word, and returns its place among the sixteen. */
SHARED uint32_t take_first_base(uint64_t *bases)
{
    uint32_t zeros = (uint32_t)leading_zeros(*bases);
    *bases ^= (uint64_t)1 << (63 - zeros);
    return zeros / 4;
}

#endif
