/* The few vector operations that C's operators cannot say, for each instruction set. */
#ifndef BAMSIFT_CPU_VECTOR_H
#define BAMSIFT_CPU_VECTOR_H

#include "align/planes.h"
#include "align/words.h"

typedef uint8_t byte_vector __attribute__((vector_size(VECTOR_SIZE)));

/* VECTOR_MAX is of signed lanes of that many bits. VECTOR_CHOOSE compares lanes of `a` and `b`.
 * top_bits has a bit for each byte. look_up takes each byte of `indices`, all below 16, from a
 * table; look_up_words does so for a word's worth of bytes, and extends their signs. */
#if defined(__AVX512BW__)
#include <immintrin.h>
#define VECTOR_MAX(bits, a, b) _mm512_max_epi##bits((__m512i)(a), (__m512i)(b))
#define VECTOR_CHOOSE(bits, a, b, if_equal, if_not)                                        \
    _mm512_mask_blend_epi##bits(_mm512_cmpeq_epi##bits##_mask((__m512i)(a), (__m512i)(b)), \
                                (__m512i)(if_not), (__m512i)(if_equal))

SHARED uint64_t top_bits(byte_vector bytes)
{
    return _mm512_movepi8_mask((__m512i)bytes);
}

SHARED byte_vector look_up(const void *table, byte_vector indices)
{
    return (byte_vector)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128(table)),
                                            (__m512i)indices);
}

SHARED signed_word look_up_words(const void *table, const void *indices)
{
    return (signed_word)_mm512_cvtepi8_epi32(
        _mm_shuffle_epi8(_mm_loadu_si128(table), _mm_loadu_si128(indices)));
}

SHARED signed_word permute_words(signed_word words, signed_word indices)
{
    return (signed_word)_mm512_permutexvar_epi32((__m512i)indices, (__m512i)words);
}

/* Moves each lane up one, and the last of `before` in. */
SHARED signed_word shift_in(signed_word words, signed_word before)
{
    return (signed_word)_mm512_alignr_epi32((__m512i)words, (__m512i)before, 15);
}

#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_MAX(bits, a, b) _mm256_max_epi##bits((__m256i)(a), (__m256i)(b))

SHARED uint64_t top_bits(byte_vector bytes)
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)bytes);
}

SHARED byte_vector look_up(const void *table, byte_vector indices)
{
    return (byte_vector)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(table)),
                                            (__m256i)indices);
}

SHARED signed_word look_up_words(const void *table, const void *indices)
{
    return (signed_word)_mm256_cvtepi8_epi32(
        _mm_shuffle_epi8(_mm_loadu_si128(table), _mm_loadl_epi64(indices)));
}

SHARED signed_word permute_words(signed_word words, signed_word indices)
{
    return (signed_word)_mm256_permutevar8x32_epi32((__m256i)words, (__m256i)indices);
}

SHARED signed_word shift_in(signed_word words, signed_word before)
{
    __m256i halves = _mm256_permute2x128_si256((__m256i)before, (__m256i)words, 0x21);
    return (signed_word)_mm256_alignr_epi8((__m256i)words, halves, 12);
}

#else
#define VECTOR_MAX(bits, a, b) ((((a) > (b)) & (a)) | (~((a) > (b)) & (b)))

SHARED uint64_t top_bits(byte_vector bytes)
{
    const uint8_t *at = (const uint8_t *)&bytes;
    return bit_of_each_byte(load_u64(at), 7) | bit_of_each_byte(load_u64(at + 8), 7) << 8;
}

SHARED byte_vector look_up(const void *table, byte_vector indices)
{
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        indices[i] = ((const uint8_t *)table)[indices[i]];
    return indices;
}

SHARED signed_word look_up_words(const void *table, const void *indices)
{
    const int8_t *values = table;
    const uint8_t *at = indices;
    return (signed_word){values[at[0] & 15], values[at[1] & 15], values[at[2] & 15],
                         values[at[3] & 15]};
}

SHARED signed_word permute_words(signed_word words, signed_word indices)
{
    return (signed_word){words[indices[0]], words[indices[1]], words[indices[2]],
                         words[indices[3]]};
}

SHARED signed_word shift_in(signed_word words, signed_word before)
{
    return (signed_word){before[3], words[0], words[1], words[2]};
}
#endif

#ifndef VECTOR_CHOOSE
#define VECTOR_CHOOSE(bits, a, b, if_equal, if_not) \
    ((((a) == (b)) & ((if_equal) ^ (if_not))) ^ (if_not))
#endif

SHARED byte_vector load_bytes(const void *at)
{
    byte_vector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

#endif
