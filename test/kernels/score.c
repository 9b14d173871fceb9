/* score, against parasail for short queries and a textbook banded matrix for long ones. */
#include <err.h>
#include <parasail.h>
#include <stdlib.h>

#include "kernels.h"
#include "pairs.h"

enum { LONGEST_QUERY = 1500, USUAL_MARGIN = 60, WIDEST_MARGIN = 2500, FAR_BELOW = -1000000 };

static const struct scoring usual = {1, 4, 6, 1, 100};

/* parasail's name for each letter. */
static const char alphabet[] = "=ACMGRSVTWYHKDBNX";

static int plain_substitution(const struct scoring *scoring, int a, int b)
{
    if (!strchr("ACGT", alphabet[a]) || !strchr("ACGT", alphabet[b]))
        return -1;
    return a == b ? scoring->match : -scoring->mismatch;
}

static parasail_matrix_t *make_matrix(const struct scoring *scoring)
{
    parasail_matrix_t *matrix = parasail_matrix_create(alphabet, 1, -1);
    if (!matrix)
        errx(EXIT_FAILURE, "out of memory");
    for (int a = 0; a <= LETTER_UNKNOWN; a++)
        for (int b = 0; b <= LETTER_UNKNOWN; b++)
            parasail_matrix_set_value(matrix, a, b, plain_substitution(scoring, a, b));
    return matrix;
}

static int parasail_score(const struct pair_set *set, const struct pair *pair,
                          const struct scoring *scoring, const parasail_matrix_t *matrix)
{
    static char text[2 * LONGEST_UNBANDED + WIDEST_MARGIN];
    if (pair->target_length == 0)
        return 0;
    for (uint32_t i = 0; i < pair->query_length + pair->target_length; i++)
        text[i] = alphabet[pair_query(set, pair)[i]];
    /* Its cost of opening includes the gap's first base. */
    parasail_result_t *result = parasail_sw(
        text, (int)pair->query_length, text + pair->query_length, (int)pair->target_length,
        scoring->open + scoring->extend, scoring->extend, matrix);
    if (!result)
        errx(EXIT_FAILURE, "parasail failed");
    int score = parasail_result_get_score(result);
    parasail_result_free(result);
    return score;
}

struct cell {
    int best, across, down;
};

/* Gotoh's recurrences. An alignment may begin at any cell of the band, and never leaves it. */
static int banded_score(const struct pair_set *set, const struct pair *pair,
                        const struct scoring *scoring, const parasail_matrix_t *matrix)
{
    static struct cell rows[2][LONGEST_QUERY + WIDEST_MARGIN + 1];
    const struct cell outside = {FAR_BELOW, FAR_BELOW, FAR_BELOW};
    const uint8_t *query = pair_query(set, pair), *target = pair_target(set, pair);
    const int32_t *path = pair_path(set, pair);
    int length = (int)pair->query_length, window = (int)pair->target_length, best = 0;
    for (int j = 0; j <= window; j++)
        rows[0][j] = rows[1][j] = outside;
    for (int i = 0; i < length; i++) {
        struct cell *row = rows[i % 2] + 1, *above = rows[(i + 1) % 2] + 1;
        int64_t reach = i + 1 < length ? MAX_OF(path[i], path[i + 1] - 1) : path[i];
        for (int j = 0; j < window; j++) {
            row[j] = outside;
            if (j < (int64_t)path[i] - scoring->band || j > reach + scoring->band)
                continue;
            int facing =
                MAX_OF(above[j - 1].best, 0) + matrix->matrix[query[i] * matrix->size + target[j]];
            row[j].across =
                MAX_OF(row[j - 1].across, row[j - 1].best - scoring->open) - scoring->extend;
            row[j].down = MAX_OF(above[j].down, above[j].best - scoring->open) - scoring->extend;
            row[j].best = MAX_OF(MAX_OF(facing, 0), MAX_OF(row[j].across, row[j].down));
            best = MAX_OF(best, row[j].best);
        }
    }
    return best;
}

static struct scoring random_scoring(struct trial *trial)
{
    bool mild = one_in(trial, 2);
    uint32_t penalty = mild ? 8 : LARGEST_PENALTY;
    struct scoring scoring;
    scoring.match = (int32_t)random_extreme(trial, 1, mild ? 3 : LARGEST_MATCH);
    scoring.mismatch = (int32_t)random_extreme(trial, 0, penalty);
    scoring.open = (int32_t)random_extreme(trial, 0, penalty);
    scoring.extend = (int32_t)random_extreme(trial, 1, penalty);
    scoring.band = one_in(trial, 10) ? INT32_MAX : (int32_t)random_extreme(trial, 0, 130);
    return scoring;
}

/* Lengths favour those at which the GPU changes shape, or 8-bit scores run out. */
static uint32_t random_length(struct trial *trial, const struct scoring *scoring)
{
    int32_t floor = MAX_OF(scoring->mismatch, scoring->open + scoring->extend);
    const int32_t edges[] = {104,
                             152,
                             256,
                             LONGEST_UNBANDED,
                             UINT8_MAX / scoring->match,
                             (UINT8_MAX - floor) / scoring->match};
    if (one_in(trial, 40))
        return random_extreme(trial, LONGEST_UNBANDED + 1, LONGEST_QUERY);
    if (!one_in(trial, 4))
        return random_extreme(trial, 1, one_in(trial, 4) ? LONGEST_UNBANDED : 160);
    int32_t edge = edges[random_below(trial, COUNT_OF(edges))];
    return (uint32_t)MAX_OF(edge, 1) + random_below(trial, 2);
}

static void check_launch(struct trial *trial, uint32_t count, struct scoring scoring)
{
    struct pair_maker maker = begin_pairs(trial, count, LONGEST_QUERY + WIDEST_MARGIN, true);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = random_length(trial, &scoring);
        struct pair_shape shape =
            random_shape(trial, length, one_in(trial, 50) ? WIDEST_MARGIN : USUAL_MARGIN);
        if (one_in(trial, 6))
            shape.substitutions = shape.gaps = shape.ambiguous = 0;
        struct pair *pair = make_pair(trial, &maker, shape);
        /* A path that is off by about the band puts the best alignment along the band's edge. */
        int32_t shift = MIN_OF(scoring.band, 200) - 1 + (int32_t)random_below(trial, 3);
        shift *= (int32_t)random_below(trial, 3) - 1;
        for (uint32_t row = 0; pair_is_banded(pair) && row < length; row++)
            pair_path(&maker.set, pair)[row] += shift;
    }
    struct pair_set set = upload_pairs(trial, &maker);
    trial->backend->score(trial->queue, &set, &scoring);
    const struct pair *got = download(trial, set.pairs);
    download(trial, set.arena);
    parasail_matrix_t *matrix = make_matrix(&scoring);
    for (uint32_t i = 0; i < count; i++) {
        const struct pair *pair = &maker.set.pairs[i];
        int wanted = pair_is_banded(pair) ? banded_score(&maker.set, pair, &scoring, matrix)
                                          : parasail_score(&maker.set, pair, &scoring, matrix);
        expect(trial, got[i].result == wanted,
               "pair %u of %u, query %u, target %u, scoring %d,%d,%d,%d, band %d: %d, wanted %d", i,
               count, pair->query_length, pair->target_length, scoring.match, scoring.mismatch,
               scoring.open, scoring.extend, scoring.band, got[i].result, wanted);
    }
    parasail_matrix_free(matrix);
    release_buffers(trial);
}

void check_score(struct trial *trial)
{
    const struct scoring harshest = {LARGEST_MATCH, LARGEST_PENALTY, LARGEST_PENALTY,
                                     LARGEST_PENALTY, 3};
    check_launch(trial, 0, usual);
    check_launch(trial, trial->quick ? 100 : 600, usual);
    check_launch(trial, trial->quick ? 30 : 150, harshest);
    for (int round = 0; round < (trial->quick ? 4 : 30); round++) {
        uint32_t count = random_extreme(trial, 1, trial->quick ? 60 : 200);
        check_launch(trial, count, random_scoring(trial));
    }
}

static void run(struct trial *trial, const void *set)
{
    trial->backend->score(trial->queue, set, &usual);
}

static void time_shape(struct trial *trial, uint32_t count, struct pair_shape shape)
{
    count = trial->quick ? count / 400 : trial->backend->on_host ? count / 20 : count;
    struct pair_maker maker = begin_pairs(trial, count, shape.target_length, true);
    for (uint32_t i = 0; i < count; i++)
        make_pair(trial, &maker, shape);
    struct pair_set set = upload_pairs(trial, &maker);
    double rate = count / best_seconds(trial, run, &set);
    bool banded = shape.query_length > LONGEST_UNBANDED;
    double cells =
        (double)shape.query_length * (banded ? 2.0 * usual.band + 1 : shape.target_length);
    report(trial, "%8.4g M pairs/s of %ux%u%s, %.1f GCUPS", rate / 1e6, shape.query_length,
           shape.target_length, banded ? " in a band" : "", rate * cells / 1e9);
    release_buffers(trial);
}

void time_score(struct trial *trial)
{
    struct pair_shape shape = typical_shape(16, 10);
    time_shape(trial, 400000, shape);
    shape.target_length += 10000 - shape.query_length;
    shape.query_length = 10000;
    time_shape(trial, 2000, shape);
}
