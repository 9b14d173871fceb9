/* The index of a screen's sequences, and the exact seeds that a read is looked up by.
 *
 * A read within E edits of some stretch has E + 1 pieces, one of which must occur there unchanged.
 */
#ifndef BAMSIFT_ALIGN_SEEDS_H
#define BAMSIFT_ALIGN_SEEDS_H

#include "record/strands.h"

/* An entry is a position, below the code of the few bases that follow those of its bucket. */
enum { POSITION_BITS = 24, MOST_BUCKET_BASES = 11 };
enum { SEED_BITS = 20, SEQUENCE_BITS = 20 };

struct seed_index {
    const uint8_t *bases;   /* of every sequence, end to end */
    const uint32_t *starts; /* of each sequence, and then the end of the last */
    const uint32_t *buckets, *entries;
    uint32_t n_sequences, size, bucket_bases;
};

SHARED uint32_t entry_position(uint32_t entry)
{
    return entry % (1U << POSITION_BITS);
}

/* Two bits a base. An ambiguous base shares a definite one's, so equal bases have equal codes. */
SHARED uint32_t seed_code(uint64_t word)
{
    const uint64_t lowest = LOWEST_BIT_OF_BASES;
    word = ((word >> 1 | word >> 3) & lowest) | ((word >> 1 | word >> 2) & lowest << 1);
    word = (word | word >> 2) & 0x0f0f0f0f0f0f0f0f;
    word = (word | word >> 4) & 0x00ff00ff00ff00ff;
    word = (word | word >> 8) & 0x0000ffff0000ffff;
    return (uint32_t)(word | word >> 16);
}

SHARED uint32_t bucket_of(const struct seed_index *index, uint32_t code)
{
    return code >> (32 - 2 * index->bucket_bases);
}

/* The bits of a code that an entry holds, where it holds them. */
SHARED uint32_t entry_bits(const struct seed_index *index, uint32_t code)
{
    return code << 2 * index->bucket_bases >> POSITION_BITS << POSITION_BITS;
}

/* The entries that could begin with a piece: those in a range whose bits under a mask agree. */
struct seed_range {
    uint32_t first, end, bits, mask;
};

SHARED struct seed_range find_seed(const struct seed_index *index, uint32_t code, uint32_t length)
{
    uint32_t known = length < 16 ? ~(UINT32_MAX >> 2 * length) : UINT32_MAX;
    code &= known;
    struct seed_range range = {index->buckets[bucket_of(index, code)],
                               index->buckets[bucket_of(index, code | ~known) + 1],
                               entry_bits(index, code), entry_bits(index, known)};
    return range;
}

SHARED uint32_t sequence_at(const struct seed_index *index, uint32_t position)
{
    uint32_t low = 0;
    for (uint32_t high = index->n_sequences; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        low = index->starts[middle] <= position ? middle : low;
        high = index->starts[middle] <= position ? high : middle;
    }
    return low;
}

/* Short pieces occur by chance, and every place where one does has to be compared with the whole
 * read. This bounds the bases so compared for one read. */
enum { MOST_CHANCE_BASES = 1 << 20 };

SHARED bool can_be_seeded(const struct seed_index *index, uint32_t length, uint32_t limit)
{
    uint64_t n_seeds = 2 * ((uint64_t)limit + 1), piece = length / (limit + 1);
    if (n_seeds > 1 << SEED_BITS)
        return false;
    return piece >= 24 || (n_seeds * index->size >> 2 * piece) * length <= MOST_CHANCE_BASES;
}

#endif
