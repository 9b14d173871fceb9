/* score, against parasail for short queries and a textbook matrix for long ones; trace, against the
 * textbook. */
#include <err.h>
#include <parasail.h>
#include <stdlib.h>

#include "kernels.h"
#include "pairs.h"
#include "textbook.h"

enum { LONGEST_QUERY = 1500, USUAL_MARGIN = 60, WIDEST_MARGIN = 2500 };
enum { MOST_LETTERS = 2 * LONGEST_QUERY + WIDEST_MARGIN };

static const struct scoring usual = {1, 4, 6, 1, 100};

static parasail_matrix_t *make_matrix(const struct scoring *scoring)
{
    parasail_matrix_t *matrix = parasail_matrix_create(LETTER_NAMES, 1, -1);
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
    static char text[MOST_LETTERS];
    if (pair->query_length == 0 || pair->target_length == 0)
        return 0;
    for (uint32_t i = 0; i < pair->query_length + pair->target_length; i++)
        text[i] = LETTER_NAMES[pair_query(set, pair)[i]];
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

/* Lengths favour those at which the GPU changes shape, or 8-bit scores run out. */
static uint32_t random_length(struct trial *trial, const struct scoring *scoring)
{
    int32_t floor = MAX_OF(scoring->mismatch, scoring->open + scoring->extend);
    const int32_t edges[] = {104,
                             152,
                             184,
                             256,
                             LONGEST_UNBANDED,
                             UINT8_MAX / scoring->match,
                             (UINT8_MAX - floor) / scoring->match};
    if (one_in(trial, 40))
        return random_extreme(trial, LONGEST_UNBANDED + 1, LONGEST_QUERY);
    if (!one_in(trial, 4))
        return random_extreme(trial, 0, one_in(trial, 4) ? LONGEST_UNBANDED : 160);
    int32_t edge = edges[random_below(trial, COUNT_OF(edges))];
    return (uint32_t)MAX_OF(edge, 1) + random_below(trial, 2);
}

static struct pair_maker make_pairs(struct trial *trial, uint32_t count,
                                    const struct scoring *scoring, pair_sizer *size)
{
    struct pair_maker maker = begin_pairs(trial, count, LONGEST_QUERY + WIDEST_MARGIN, size);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = random_length(trial, scoring);
        bool wide = one_in(trial, length > LONGEST_UNBANDED ? 4 : 50);
        struct pair_shape shape = random_shape(trial, length, wide ? WIDEST_MARGIN : USUAL_MARGIN);
        shape.longest_gap *= wide ? 6 : 1;
        if (one_in(trial, 6))
            shape.substitutions = shape.gaps = shape.ambiguous = 0;
        struct pair *pair = make_pair(trial, &maker, shape);
        /* A path that is off by about the band puts the best alignment along the band's edge. */
        int32_t shift = MIN_OF(scoring->band, 200) - 1 + (int32_t)random_below(trial, 3);
        shift *= (int32_t)random_below(trial, 3) - 1;
        for (uint32_t row = 0; pair_is_banded(pair) && row < length; row++)
            pair_path(&maker.set, pair)[row] += shift;
    }
    return maker;
}

static bool is_textbook_alignment(const struct textbook *matrix, const struct alignment *got)
{
    static char letters[MOST_LETTERS + 1];
    struct peak start = follow_textbook(matrix, letters);
    size_t left = strlen(letters);
    for (struct run_walk walk = runs_begin(got); runs_next(&walk);)
        for (uint32_t i = 0; i < walk.length; i++)
            if (left == 0 || letters[--left] != bam_cigar_opchr(walk.op))
                return false;
    return left == 0 && got->query_start == start.row && got->target_start == start.column &&
           got->query_end == matrix->peak.row && got->target_end == matrix->peak.column;
}

static void check_launch(struct trial *trial, uint32_t count, struct scoring scoring, bool traced)
{
    struct pair_maker maker =
        make_pairs(trial, count, &scoring, traced ? pair_size_for_tracing : pair_size_for_scoring);
    struct pair_set set = upload_pairs(trial, &maker);
    (traced ? trial->backend->trace : trial->backend->score)(trial->queue, &set, &scoring);
    const struct pair_set got = {download(trial, set.pairs), download(trial, set.arena)};
    parasail_matrix_t *table = make_matrix(&scoring);
    for (uint32_t i = 0; i < count; i++) {
        const struct pair *pair = &maker.set.pairs[i];
        struct textbook matrix = {0};
        if (traced || pair_is_banded(pair))
            matrix = fill_textbook(&maker.set, pair, &scoring,
                                   pair_is_banded(pair) ? pair_path(&maker.set, pair) : NULL);
        int wanted =
            matrix.cells ? matrix.peak.score : parasail_score(&maker.set, pair, &scoring, table);
        bool same_path = !traced || is_textbook_alignment(&matrix, pair_alignment(&got, pair));
        expect(trial, got.pairs[i].result == wanted && same_path,
               "pair %u of %u, query %u, target %u, scoring %d,%d,%d,%d, band %d: %d, wanted %d%s",
               i, count, pair->query_length, pair->target_length, scoring.match, scoring.mismatch,
               scoring.open, scoring.extend, scoring.band, got.pairs[i].result, wanted,
               same_path ? "" : ", by another path");
        free(matrix.cells);
    }
    parasail_matrix_free(table);
    release_buffers(trial);
}

static void check_launches(struct trial *trial, bool traced)
{
    const struct scoring harshest = {LARGEST_MATCH, LARGEST_PENALTY, LARGEST_PENALTY,
                                     LARGEST_PENALTY, 3};
    check_launch(trial, 0, usual, traced);
    check_launch(trial, trial->quick ? 100 : 600, usual, traced);
    check_launch(trial, trial->quick ? 30 : 150, harshest, traced);
    for (int round = 0; round < (trial->quick ? 4 : 30); round++) {
        uint32_t count = random_extreme(trial, 1, trial->quick ? 60 : 200);
        check_launch(trial, count, random_scoring(trial), traced);
    }
}

void check_score(struct trial *trial)
{
    check_launches(trial, false);
}

void check_trace(struct trial *trial)
{
    check_launches(trial, true);
}

static void run_score(struct trial *trial, const void *set)
{
    trial->backend->score(trial->queue, set, &usual);
}

static void run_trace(struct trial *trial, const void *set)
{
    trial->backend->trace(trial->queue, set, &usual);
}

static void time_shape(struct trial *trial, uint32_t count, struct pair_shape shape, bool traced)
{
    count = trial->quick ? count / 400 : trial->backend->on_host ? count / 20 : count;
    struct pair_maker maker = begin_pairs(trial, count, shape.target_length,
                                          traced ? pair_size_for_tracing : pair_size_for_scoring);
    for (uint32_t i = 0; i < count; i++)
        make_pair(trial, &maker, shape);
    struct pair_set set = upload_pairs(trial, &maker);
    double rate = count / best_seconds(trial, traced ? run_trace : run_score, &set);
    bool banded = shape.query_length > LONGEST_UNBANDED;
    double cells =
        (double)shape.query_length * (banded ? 2.0 * usual.band + 1 : shape.target_length);
    report(trial, "%8.4g M pairs/s of %ux%u%s, %.1f GCUPS", rate / 1e6, shape.query_length,
           shape.target_length, banded ? " in a band" : "", rate * cells / 1e9);
    release_buffers(trial);
}

static void time_shapes(struct trial *trial, bool traced)
{
    struct pair_shape shape = typical_shape(16, 10);
    time_shape(trial, 400000, shape, traced);
    shape.target_length += 10000 - shape.query_length;
    shape.query_length = 10000;
    time_shape(trial, 4000, shape, traced);
}

void time_score(struct trial *trial)
{
    time_shapes(trial, false);
}

void time_trace(struct trial *trial)
{
    time_shapes(trial, true);
}
