/* Letters of sequence in text, as BAM's codes. On the host. */
#ifndef BAMSIFT_RECORD_LETTERS_H
#define BAMSIFT_RECORD_LETTERS_H

#include <htslib/hts.h>

#include "record/bases.h"

/* Sixteen characters at a time, which every processor's vectors hold. */
typedef uint8_t text_vector __attribute__((vector_size(16), aligned(1), may_alias));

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

/* The codes of A, C, G, T and N, and 0 for anything else. */
static inline text_vector usual_codes(text_vector text)
{
    return (text_vector)(((text == 'A') & BASE_A) | ((text == 'C') & BASE_C) |
                         ((text == 'G') & BASE_G) | ((text == 'T') & BASE_T) |
                         ((text == 'N') & BASE_N));
}

static inline void put_sixteen_bases(uint8_t *to, text_vector codes)
{
    typedef uint16_t pair_vector __attribute__((vector_size(16)));
    typedef uint8_t half_vector __attribute__((vector_size(8), aligned(1), may_alias));
    pair_vector pairs = (pair_vector)codes;
    *(half_vector *)to = __builtin_convertvector(pairs << 4 | pairs >> 8, half_vector);
}

#endif
