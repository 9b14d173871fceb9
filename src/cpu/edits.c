/* The snake filter and the exact distance on the CPU, for one instruction set. */
#include "align/wide.h"
#include "cpu/align.h"

/* Narrow pairs that wait for enough others of their width. */
struct waiting {
    struct pair pairs[WORD_LANES];
    struct pair *homes[WORD_LANES];
    uint32_t count;
};

SHARED void test_waiting(const struct pair_set *set, struct waiting *waiting, enum edit_test test,
                         uint32_t n_words)
{
    for (uint32_t lane = waiting->count; lane < WORD_LANES; lane++)
        waiting->pairs[lane] = waiting->pairs[0];
    uint32_t passed = test_narrow_pairs(set, waiting->pairs, test, n_words);
    for (uint32_t lane = 0; lane < waiting->count; lane++)
        waiting->homes[lane]->result = passed >> lane & 1 ? PAIR_WITHIN : PAIR_TOO_FAR;
    waiting->count = 0;
}

static void flush(const struct pair_set *set, struct waiting *waiting, enum edit_test test,
                  uint32_t n_words)
{
    if (test == TEST_SNAKE)
        test_waiting(set, waiting, TEST_SNAKE, n_words);
    else
        test_waiting(set, waiting, TEST_DISTANCE, n_words);
}

static void test_pairs(const struct pair_set *given, enum edit_test test)
{
    const struct pair_set set = *given;
    struct waiting widths[NARROW_WORDS];
    for (uint32_t w = 0; w < NARROW_WORDS; w++)
        widths[w].count = 0;
    for (struct pair *pair = set.pairs; pair < set.pairs + set.count; pair++) {
        if (!needs_test(&set, pair, test))
            continue;
        if (!pair_is_narrow(&set, pair)) {
            pair->result = test_wide_pair(&set, pair, test, 0, 1) ? PAIR_WITHIN : PAIR_TOO_FAR;
            continue;
        }
        uint32_t n_words = words_for_diagonals(&set, pair);
        struct waiting *waiting = &widths[n_words - 1];
        waiting->pairs[waiting->count] = *pair;
        waiting->homes[waiting->count++] = pair;
        if (waiting->count == WORD_LANES)
            flush(&set, waiting, test, n_words);
    }
    for (uint32_t w = 0; w < NARROW_WORDS; w++)
        if (widths[w].count)
            flush(&set, &widths[w], test, w + 1);
}

void THIS_VARIANT(cpu_snake)(struct queue *queue, const struct pair_set *set)
{
    if (!queue->out_of_memory)
        test_pairs(set, TEST_SNAKE);
}

void THIS_VARIANT(cpu_confirm_edits)(struct queue *queue, const struct pair_set *set)
{
    if (!queue->out_of_memory)
        test_pairs(set, TEST_DISTANCE);
}
