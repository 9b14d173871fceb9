/* Smith-Waterman on the CPU, for one instruction set. Short pairs each take a vector lane. */
#include "cpu/align.h"
#include "cpu/vector.h"

/* Lanes wrap, so a score of zero is stored this far above the lowest value. */
static int32_t score_floor(const struct scoring *scoring)
{
    return MAX_OF(MAX_OF(scoring->mismatch, 1), scoring->open + scoring->extend);
}

/* The pairs that share the vectors, and what is known of them all. */
struct group {
    const struct pair_set *set;
    const struct scoring *scoring;
    struct pair *pairs[VECTOR_SIZE];
    uint32_t count, n_rows, n_columns;
};

#define BITS 8
#include "cpu/score_lanes.h"
#undef BITS
#define BITS 16
#include "cpu/score_lanes.h"

/* The order of pairs is kept as keys: lengths above, the pair's index below. */
enum { QUERY_SHIFT = 43, TARGET_SHIFT = 32, KEY_BITS = 53 };

/* Takes as many pairs as the lanes that their scores need allow. Returns how many. */
static uint32_t align_group(struct queue *queue, const struct pair_set *set, const uint64_t *keys,
                            uint32_t available, const struct scoring *scoring, bool traced)
{
    struct group group = {.set = set, .scoring = scoring, .count = MIN_OF(available, VECTOR_SIZE)};
    uint64_t longest_narrow = (uint64_t)((UINT8_MAX - score_floor(scoring)) / scoring->match);
    bool narrow = keys[group.count - 1] >> QUERY_SHIFT <= longest_narrow;
    group.count = narrow ? group.count : MIN_OF(group.count, VECTOR_SIZE / 2);
    for (uint32_t lane = 0; lane < group.count; lane++) {
        const struct pair *pair = group.pairs[lane] = &set->pairs[(uint32_t)keys[lane]];
        group.n_rows = MAX_OF(group.n_rows, pair->query_length);
        group.n_columns = MAX_OF(group.n_columns, pair->target_length);
    }
    size_t n_cells = traced ? (size_t)group.n_rows * (group.n_columns + 1) : 0;
    void *scratch = queue_scratch(queue, sizeof(struct matrix_8) + n_cells * VECTOR_SIZE);
    if (scratch)
        (narrow ? align_lanes_8 : align_lanes_16)(&group, scratch, traced);
    return group.count;
}

static void align_pairs(struct queue *queue, const struct pair_set *set,
                        const struct scoring *scoring, bool traced)
{
    uint64_t *keys = malloc((set->count + 1) * sizeof *keys);
    uint32_t n_short = 0;
    queue->out_of_memory |= !keys;
    for (uint32_t i = 0; i < set->count && !queue->out_of_memory; i++) {
        struct pair *pair = &set->pairs[i];
        if (pair_is_short(pair))
            keys[n_short++] = (uint64_t)pair->query_length << QUERY_SHIFT |
                              (uint64_t)pair->target_length << TARGET_SHIFT | i;
        else
            THIS_VARIANT(cpu_align_banded)(queue, set, pair, scoring, traced);
    }
    /* Pairs of like lengths waste the fewest cells side by side. */
    cpu_sort(queue, keys, NULL, n_short, KEY_BITS);
    for (uint32_t done = 0; done < n_short && !queue->out_of_memory;)
        done += align_group(queue, set, keys + done, n_short - done, scoring, traced);
    free(keys);
}

void THIS_VARIANT(cpu_score)(struct queue *queue, const struct pair_set *set,
                             const struct scoring *scoring)
{
    align_pairs(queue, set, scoring, false);
}

void THIS_VARIANT(cpu_trace)(struct queue *queue, const struct pair_set *set,
                             const struct scoring *scoring)
{
    align_pairs(queue, set, scoring, true);
}
