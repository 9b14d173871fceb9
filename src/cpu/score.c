/* Smith-Waterman scores on the CPU, for one instruction set. Short pairs each take a vector lane.
 */
#include "align/banded.h"
#include "cpu/queue.h"

#if defined(__AVX512BW__)
#include <immintrin.h>
#define VECTOR_SIZE 64
#define VECTOR_MAX(bits, a, b) _mm512_max_epi##bits((__m512i)(a), (__m512i)(b))
#define VECTOR_CHOOSE(bits, a, b, if_equal, if_not)                                        \
    _mm512_mask_blend_epi##bits(_mm512_cmpeq_epi##bits##_mask((__m512i)(a), (__m512i)(b)), \
                                (__m512i)(if_not), (__m512i)(if_equal))
#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_SIZE 32
#define VECTOR_MAX(bits, a, b) _mm256_max_epi##bits((__m256i)(a), (__m256i)(b))
#else
#define VECTOR_SIZE 16
#define VECTOR_MAX(bits, a, b) ((((a) > (b)) & (a)) | (~((a) > (b)) & (b)))
#endif
#ifndef VECTOR_CHOOSE
#define VECTOR_CHOOSE(bits, a, b, if_equal, if_not) \
    ((((a) == (b)) & ((if_equal) ^ (if_not))) ^ (if_not))
#endif

/* Lanes wrap, so a score of zero is stored this far above the lowest value. */
static int32_t score_floor(const struct scoring *scoring)
{
    return MAX_OF(MAX_OF(scoring->mismatch, 1), scoring->open + scoring->extend);
}

/* The order of pairs is kept as keys: lengths above, the pair's index below. */
static struct pair *keyed_pair(const struct pair_set *set, uint64_t key)
{
    return &set->pairs[(uint32_t)key];
}

#define BITS 8
#include "cpu/score_lanes.h"
#undef BITS
#define BITS 16
#include "cpu/score_lanes.h"

enum { QUERY_SHIFT = 43, TARGET_SHIFT = 32, LONGEST_KEYED_TARGET = 2047, KEY_BITS = 53 };

void THIS_VARIANT(cpu_score)(struct queue *queue, const struct pair_set *set,
                             const struct scoring *scoring)
{
    uint64_t *keys = malloc((set->count + 1) * sizeof *keys);
    uint32_t n_short = 0;
    queue->out_of_memory |= !keys;
    for (uint32_t i = 0; i < set->count && !queue->out_of_memory; i++) {
        const struct pair *pair = &set->pairs[i];
        if (pair_is_banded(pair))
            score_banded_pair(set, i, scoring, 0, 1);
        else
            keys[n_short++] = (uint64_t)pair->query_length << QUERY_SHIFT | i |
                              (uint64_t)MIN_OF(pair->target_length, LONGEST_KEYED_TARGET)
                                  << TARGET_SHIFT;
    }
    /* Pairs of like lengths waste the fewest cells side by side. */
    cpu_sort(queue, keys, NULL, n_short, KEY_BITS);
    void *scratch = queue_scratch(queue, MAX_OF(sizeof(struct rows_8), sizeof(struct rows_16)));
    int32_t longest_narrow = (UINT8_MAX - score_floor(scoring)) / scoring->match;
    for (uint32_t done = 0, count; scratch && done < n_short; done += count) {
        count = MIN_OF(n_short - done, VECTOR_SIZE);
        if ((int32_t)keyed_pair(set, keys[done + count - 1])->query_length <= longest_narrow) {
            score_lanes_8(set, keys + done, count, scoring, scratch);
        } else {
            count = MIN_OF(count, VECTOR_SIZE / 2);
            score_lanes_16(set, keys + done, count, scoring, scratch);
        }
    }
    free(keys);
}
