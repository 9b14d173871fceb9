/* The snake filter and the exact distance for narrow pairs, one pair to a lane of a word.
 *
 * Both take the query a base at a time, with a bit for each diagonal on which that base matches.
 * The snake keeps the diagonals whose run goes on: when none is left, the longest run has met an
 * obstacle. The distance is Myers' recurrence turned to follow the diagonals (Hyyrö, Nordic Journal
 * of Computing 2003). Neither has a branch that depends on the letters.
 *
 * Lanes run on past the end of a shorter query. Each such base matches nothing, and so costs
 * exactly one, which is taken off at the end. */
#ifndef BAMSIFT_ALIGN_NARROW_H
#define BAMSIFT_ALIGN_NARROW_H

#include "align/planes.h"
#include "align/words.h"

enum edit_test { TEST_SNAKE, TEST_DISTANCE };

struct narrow_state {
    word cost; /* obstacles, or the distance on the lowest diagonal */
    word diagonals[NARROW_WORDS], running[NARROW_WORDS];
    word rises[NARROW_WORDS],
        falls[NARROW_WORDS]; /* of the distance, from each diagonal to the next */
};

/* Word `index` of a mask of the lowest `count` bits. */
SHARED uint32_t lowest_bits(int64_t count, uint32_t index)
{
    return (uint32_t)(((uint64_t)1 << clamp_i64(count - 32 * (int64_t)index, 0, 32)) - 1);
}

SHARED void snake_advance(struct narrow_state *state, const word *equal, uint32_t n_words)
{
    word any = same_word(0);
    UNROLLED
    for (uint32_t w = 0; w < n_words; w++)
        any |= state->running[w] &= equal[w];
    word stopped = where_zero(any);
    state->cost -= stopped;
    UNROLLED
    for (uint32_t w = 0; w < n_words; w++)
        state->running[w] |= state->diagonals[w] & stopped;
}

SHARED void distance_advance(struct narrow_state *state, const word *equal, uint32_t n_words)
{
    word level[NARROW_WORDS + 1], carry = same_word(0); /* where a diagonal's distance stays */
    UNROLLED
    for (uint32_t w = 0; w < n_words; w++) {
        word free = equal[w] | state->falls[w], rises = state->rises[w];
        word sum = (free & rises) + rises + carry;
        carry = (rises & (free | ~sum)) >> 31;
        level[w] = (sum ^ rises) | free;
    }
    level[n_words] = same_word(0);
    state->cost += ~level[0] & 1;
    UNROLLED
    for (uint32_t w = 0; w < n_words; w++) {
        word rises_down = state->falls[w] | ~(level[w] | state->rises[w]);
        word next_level = FUNNEL(level[w], level[w + 1], 1);
        state->rises[w] = (level[w] & state->rises[w]) | ~(next_level | rises_down);
        state->falls[w] = next_level & rises_down;
    }
}

SHARED struct narrow_state narrow_begin(const struct pair_set *set, const struct pair *pairs,
                                        enum edit_test test, uint32_t n_words)
{
    struct narrow_state state;
    memset(&state, 0, sizeof state);
    for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
        const struct pair *pair = &pairs[lane];
        for (uint32_t w = 0; w < n_words && test == TEST_SNAKE; w++)
            WORD_LANE(state.running[w], lane) = WORD_LANE(state.diagonals[w], lane) =
                lowest_bits(count_diagonals(set, pair), w);
        for (uint32_t w = 0; w < n_words && test == TEST_DISTANCE && set->whole; w++) {
            WORD_LANE(state.cost, lane) = pair->limit;
            WORD_LANE(state.falls[w], lane) = lowest_bits(pair->limit, w);
            WORD_LANE(state.rises[w], lane) = ~lowest_bits(pair->limit, w);
        }
    }
    return state;
}

/* The distance on the diagonal where both sequences end, or the least on any. */
SHARED int32_t narrow_distance(const struct pair_set *set, const struct pair *pair,
                               const struct narrow_state *state, uint32_t lane, uint32_t n_words)
{
    int32_t distance = (int32_t)WORD_LANE(state->cost, lane), least = distance;
    int64_t ending = (int64_t)pair->limit + pair->target_length - pair->query_length;
    (void)lane;
    UNROLLED
    for (uint32_t w = 0; w < n_words; w++) {
        uint32_t passed = set->whole ? lowest_bits(ending, w) : UINT32_MAX;
        uint32_t rises = WORD_LANE(state->rises[w], lane) & passed;
        uint32_t falls = WORD_LANE(state->falls[w], lane) & passed;
        for (uint32_t left = set->whole ? 0 : falls; left; left &= left - 1) {
            uint32_t so_far = left ^ (left - 1);
            least =
                MIN_OF(least, distance + count_ones(rises & so_far) - count_ones(falls & so_far));
        }
        distance += count_ones(rises) - count_ones(falls);
    }
    return set->whole ? distance : least;
}

/* Takes a block from each lane's sequence. */
SHARED void gather_blocks(const struct packed *sequences, word index, word *planes)
{
    struct planes blocks[WORD_LANES];
    uint32_t words[N_PLANES][WORD_LANES];
    for (uint32_t lane = 0; lane < WORD_LANES; lane++)
        blocks[lane] = block_at(&sequences[lane], (int32_t)WORD_LANE(index, lane));
    /* On its own, this loop compiles to a few shuffles. */
    for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
        UNROLLED
        for (uint32_t p = 0; p < N_PLANES; p++)
            words[p][lane] = blocks[lane].bits[p];
    }
    UNROLLED
    for (uint32_t p = 0; p < N_PLANES; p++)
        planes[p] = load_word(words[p]);
}

/* The targets, moved so that bit 0 is on the lowest diagonal. */
struct narrow_window {
    word planes[NARROW_WORDS + 1][N_PLANES];
    word unused[N_PLANES]; /* the last blocks taken */
    word next, shift;
};

SHARED void window_advance(struct narrow_window *window, const struct packed *targets,
                           uint32_t n_words)
{
    word taken[N_PLANES];
    gather_blocks(targets, window->next, taken);
    window->next += 1;
    UNROLLED
    for (uint32_t p = 0; p < N_PLANES; p++) {
        UNROLLED
        for (uint32_t w = 0; w < n_words; w++)
            window->planes[w][p] = window->planes[w + 1][p];
        window->planes[n_words][p] = FUNNEL(window->unused[p], taken[p], window->shift);
        window->unused[p] = taken[p];
    }
}

/* Takes NARROW_GROUP bases: the lowest bits of `query`, which are `at` bases into their block. */
SHARED void narrow_group(struct narrow_state *state, const struct narrow_window *window,
                         const word *query, uint32_t at, enum edit_test test, uint32_t n_words)
{
    word target[NARROW_WORDS][N_PLANES];
    UNROLLED
    for (uint32_t i = 0; i < n_words * N_PLANES; i++) {
        uint32_t w = i / N_PLANES, p = i % N_PLANES;
        target[w][p] = FUNNEL(window->planes[w][p], window->planes[w + 1][p], at);
    }
    UNROLLED
    for (uint32_t base = 0; base < NARROW_GROUP; base++) {
        word equal[NARROW_WORDS + 1];
        UNROLLED
        for (uint32_t w = 0; w < n_words; w++) {
            equal[w] = same_word(UINT32_MAX);
            UNROLLED
            for (uint32_t p = 0; p < N_PLANES; p++)
                equal[w] &= ~(target[w][p] ^ plane_bit(query, p, base));
        }
        equal[n_words] = same_word(0);
        UNROLLED
        for (uint32_t w = 0; w < n_words; w++)
            equal[w] = FUNNEL(equal[w], equal[w + 1], base);
        if (test == TEST_SNAKE)
            snake_advance(state, equal, n_words);
        else
            distance_advance(state, equal, n_words);
    }
}

/* Returns a bit for each of WORD_LANES pairs that passes. */
SHARED uint32_t narrow_sweep(const struct pair_set *set, const struct pair *pairs,
                             enum edit_test test, uint32_t n_words)
{
    struct narrow_state state = narrow_begin(set, pairs, test, n_words);
    struct packed queries[WORD_LANES], targets[WORD_LANES];
    struct narrow_window window;
    uint32_t longest = 0, passed = 0;
    memset(&window, 0, sizeof window);
    for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
        int32_t lowest = -(int32_t)pairs[lane].limit;
        queries[lane] = packed_query(set, &pairs[lane]);
        targets[lane] = packed_target(set, &pairs[lane]);
        WORD_LANE(window.next, lane) = (uint32_t)(lowest >> 5);
        WORD_LANE(window.shift, lane) = lowest & 31;
        longest = MAX_OF(longest, pairs[lane].query_length);
    }
    UNROLLED
    for (uint32_t w = 0; w <= n_words; w++)
        window_advance(&window, targets, n_words);

    uint32_t done = 0;
    while (done < longest) {
        word query[N_PLANES];
        gather_blocks(queries, same_word(done / PLANE_BASES), query);
        window_advance(&window, targets, n_words);
        do {
            narrow_group(&state, &window, query, done % PLANE_BASES, test, n_words);
            UNROLLED
            for (uint32_t p = 0; p < N_PLANES; p++)
                query[p] >>= NARROW_GROUP;
            done += NARROW_GROUP;
        } while (done < longest && done % PLANE_BASES);
    }
    for (uint32_t lane = 0; lane < WORD_LANES; lane++) {
        const struct pair *pair = &pairs[lane];
        uint32_t cost = test == TEST_SNAKE
                            ? WORD_LANE(state.cost, lane)
                            : (uint32_t)narrow_distance(set, pair, &state, lane, n_words);
        passed |= (uint32_t)(cost - (done - pair->query_length) <= pair->limit) << lane;
    }
    return passed;
}

/* `n_words` is the most that any of the pairs needs. Each width is compiled apart. */
SHARED uint32_t test_narrow_pairs(const struct pair_set *set, const struct pair *pairs,
                                  enum edit_test test, uint32_t n_words)
{
    return n_words == 1   ? narrow_sweep(set, pairs, test, 1)
           : n_words == 2 ? narrow_sweep(set, pairs, test, 2)
                          : narrow_sweep(set, pairs, test, NARROW_WORDS);
}

#endif
