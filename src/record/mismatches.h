/* Finds, in order, the mismatches between a stretch of a read and one of the genome. */
#ifndef BAMSIFT_RECORD_MISMATCHES_H
#define BAMSIFT_RECORD_MISMATCHES_H

#include "record/bases.h"

/* Bases are compared a word at a time, or a vector at a time where there are wide ones. The result
 * has a bit for each mismatch among the first `count`, which only take_first_mismatch can place. */
#if defined __AVX2__ && defined __BMI2__ && !defined __CUDACC__
#include <immintrin.h>

enum { BASES_COMPARED = 64 };

typedef uint8_t base_vector __attribute__((vector_size(BASES_COMPARED / 2)));

SHARED base_vector every_other_base(const uint8_t *bases, uint64_t index)
{
    __m256i bytes = _mm256_loadu_si256((const __m256i *)(bases + index / 2));
    return (base_vector)_mm256_srl_epi16(bytes, _mm_cvtsi32_si128(index % 2 ? 0 : 4)) & 15;
}

/* The even bases take the lower half. */
SHARED uint64_t compare_bases(const uint8_t *read, uint64_t read_start, const uint8_t *genome,
                              uint64_t genome_start, uint32_t count)
{
    uint64_t found = 0;
#pragma GCC unroll 2
    for (uint32_t odd = 0; odd < 2; odd++) {
        base_vector own = every_other_base(read, read_start + odd);
        base_vector under = every_other_base(genome, genome_start + odd);
        uint32_t matched = (uint32_t)_mm256_movemask_epi8(
            (__m256i)(((own == under) | (own == BASE_EQUALS)) & (own != BASE_N)));
        found |= (uint64_t)_bzhi_u32(~matched, (MIN_OF(count, BASES_COMPARED) + 1 - odd) / 2)
                 << 32 * odd;
    }
    return found;
}

SHARED uint32_t take_first_mismatch(uint64_t *found)
{
    uint32_t even = 2 * _tzcnt_u32((uint32_t)*found), odd = 2 * _tzcnt_u32(*found >> 32) + 1;
    uint32_t first = MIN_OF(even, odd);
    *found ^= (uint64_t)1 << (first / 2 + first % 2 * 32);
    return first;
}
#else
enum { BASES_COMPARED = 16 };

SHARED uint64_t compare_bases(const uint8_t *read, uint64_t read_start, const uint8_t *genome,
                              uint64_t genome_start, uint32_t count)
{
    return bases_mismatched(sixteen_bases(read, read_start), sixteen_bases(genome, genome_start)) &
           first_bases(count);
}

SHARED uint32_t take_first_mismatch(uint64_t *found)
{
    return take_first_base(found);
}
#endif

struct mismatch_walk {
    const uint8_t *read, *genome;
    uint64_t read_start, genome_start, found;
    uint32_t length, compared;
    uint32_t offset; /* of the current mismatch in the stretch */
};

/* The stretch is cut short where the contig's bases end. */
SHARED struct mismatch_walk mismatches_begin(const uint8_t *read, int64_t base,
                                             const struct genome *genome,
                                             const struct contig *contig, int64_t position,
                                             uint32_t length)
{
    struct mismatch_walk walk;
    walk.read = read;
    walk.genome = genome->bases;
    walk.read_start = (uint64_t)base;
    walk.genome_start = contig->start + (uint64_t)position;
    walk.length = (uint32_t)clamp_i64(contig->known - position, 0, length);
    walk.found = walk.compared = walk.offset = 0;
    return walk;
}

SHARED uint64_t compare_next(struct mismatch_walk *walk)
{
    uint32_t at = walk->compared;
    walk->compared += BASES_COMPARED;
    return compare_bases(walk->read, walk->read_start + at, walk->genome, walk->genome_start + at,
                         walk->length - at);
}

SHARED bool mismatches_next(struct mismatch_walk *walk)
{
    while (!walk->found) {
        if (walk->compared >= walk->length)
            return false;
        walk->found = compare_next(walk);
    }
    walk->offset = walk->compared - BASES_COMPARED + take_first_mismatch(&walk->found);
    return true;
}

SHARED uint32_t mismatches_count(struct mismatch_walk *walk)
{
    uint32_t count = 0;
    while (walk->compared < walk->length)
        count += (uint32_t)count_ones(compare_next(walk));
    return count;
}

#endif
