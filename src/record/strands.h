/* A read's bases on either strand. */
#ifndef BAMSIFT_RECORD_STRANDS_H
#define BAMSIFT_RECORD_STRANDS_H

#include "record/bases.h"

/* Of a word of sixteen bases. BAM's codes are laid out so that reversing the bits does it. */
SHARED uint64_t reverse_complement(uint64_t word)
{
    word = swap_bytes(word);
    word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
    word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
    return (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
}

/* Sixteen of a record's bases. Those past the strand's end are other parts of the record. */
SHARED uint64_t strand_bases(const uint8_t *bases, uint32_t length, bool reverse, uint32_t at)
{
    return reverse ? reverse_complement(sixteen_bases(bases - 16, (uint64_t)length + 16 - at))
                   : sixteen_bases(bases, at);
}

#endif
