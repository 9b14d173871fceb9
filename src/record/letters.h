/* Letters of sequence in text, as BAM's codes. On the host. */
#ifndef BAMSIFT_RECORD_LETTERS_H
#define BAMSIFT_RECORD_LETTERS_H

#include <htslib/hts.h>

#include "record/bases.h"

static inline bool is_base_letter(uint8_t letter)
{
    return (uint8_t)((letter | ' ') - 'a') < 26 || letter == '.' || letter == '-';
}

/* U is T, and whatever IUPAC does not define is N. */
static inline uint32_t code_of_letter(uint8_t letter)
{
    return (letter | ' ') == 'u' ? BASE_T : seq_nt16_table[letter];
}

/* Bases must be put in order. */
static inline void put_base(uint8_t *bases, uint32_t index, uint32_t code)
{
    bases[index / 2] = (uint8_t)(index % 2 ? bases[index / 2] | code : code << 4);
}

#endif
