/* Smith-Waterman with a pair in each lane of BITS bits. score.c includes it once for each width. */
#define SIZED(name) WITH_VARIANT(name, BITS)
#define PASTE_TYPE(bits) int##bits##_t
#define LANE_TYPE(bits) PASTE_TYPE(bits)
#define EXPAND(macro, ...) macro(__VA_ARGS__)
#define LANE LANE_TYPE(BITS)
#define VECTOR SIZED(vector)
#define MATRIX struct SIZED(matrix)
#define LARGER(a, b) ((VECTOR)EXPAND(VECTOR_MAX, BITS, a, b))

typedef LANE VECTOR __attribute__((vector_size(VECTOR_SIZE), may_alias));

/* A row's `score` and `gap` are what a column hands to the next. `unclear` is -1 in the lanes where
 * the base is ambiguous or past the query's end: OR-ed into a substitution score, it gives
 * AMBIGUOUS_SCORE, and no such cell can raise the best. */
MATRIX
{
    struct {
        VECTOR letter, unclear, score, gap, best;
    } rows[LONGEST_UNBANDED];
    struct {
        VECTOR letter, best;
    } columns[LONGEST_SHORT_TARGET + 1];
    VECTOR cells[]; /* a column after another, for tracing */
};

static inline VECTOR SIZED(unclear)(VECTOR letters)
{
    return ~((letters == BASE_A) | (letters == BASE_C) | (letters == BASE_G) | (letters == BASE_T));
}

static inline VECTOR SIZED(zero)(const struct scoring *scoring)
{
    return (VECTOR){0} + (LANE)(score_floor(scoring) - (1 << (BITS - 1)));
}

static void SIZED(deal_letters)(const struct group *group, MATRIX *matrix)
{
    const VECTOR none = {0}, zero = SIZED(zero)(group->scoring);
    for (uint32_t i = 0; i < group->n_rows; i++)
        matrix->rows[i].letter = none;
    for (uint32_t j = 0; j <= group->n_columns; j++)
        matrix->columns[j].letter = none;
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const struct pair pair = *group->pairs[lane];
        const uint8_t *query = pair_query(group->set, &pair), *target = query + pair.query_length;
#pragma GCC unroll 8
        for (size_t i = 0; i < pair.query_length; i++)
            ((LANE *)&matrix->rows[i].letter)[lane] = (LANE)query[i];
#pragma GCC unroll 8
        for (size_t j = 0; j < pair.target_length; j++)
            ((LANE *)&matrix->columns[j].letter)[lane] = (LANE)target[j];
    }
    for (uint32_t i = 0; i < group->n_rows; i++) {
        matrix->rows[i].unclear = SIZED(unclear)(matrix->rows[i].letter);
        matrix->rows[i].score = matrix->rows[i].gap = matrix->rows[i].best = zero;
    }
}

/* Two columns a sweep halve the traffic to the rows, and overlap two chains of gaps. */
SHARED VECTOR SIZED(fill)(const struct group *group, MATRIX *matrix, bool traced, bool converted)
{
    const struct scoring *scoring = group->scoring;
    const VECTOR none = {0}, zero = SIZED(zero)(scoring);
    const VECTOR match = none + (LANE)scoring->match, mismatch = none - (LANE)scoring->mismatch;
    const VECTOR extend = none + (LANE)scoring->extend, first_step = extend + (LANE)scoring->open;
    const size_t n_rows = group->n_rows, n_columns = group->n_columns;
    VECTOR overall = zero;
    for (size_t j = 0; j < n_columns; j += 2) {
        VECTOR letters[] = {matrix->columns[j].letter, matrix->columns[j + 1].letter};
        VECTOR unclear[] = {SIZED(unclear)(letters[0]), SIZED(unclear)(letters[1])};
        /* Against a base that may be converted, its bit and the converted one's are overlooked. */
        VECTOR compared[] = {~none, ~none};
        for (size_t k = 0; converted && k < 2; k++) {
            LANE either = (LANE)(scoring->conversion | converted_base(scoring->conversion));
            compared[k] = ~((letters[k] == (LANE)scoring->conversion) & either);
            letters[k] &= compared[k];
        }
        VECTOR diagonal[] = {zero, zero}, gap_down[] = {zero, zero}, best = zero;
        for (size_t i = 0; i < n_rows; i++) {
            VECTOR letter = matrix->rows[i].letter, row_unclear = matrix->rows[i].unclear;
            VECTOR score = matrix->rows[i].score, gap = matrix->rows[i].gap;
            UNROLLED
            for (size_t k = 0; k < 2; k++) {
                VECTOR step = (VECTOR)EXPAND(VECTOR_CHOOSE, BITS, letter & compared[k], letters[k],
                                             match, mismatch);
                VECTOR across = diagonal[k] + (step | row_unclear | unclear[k]);
                diagonal[k] = score;
                score = LARGER(LARGER(across, gap), gap_down[k]);
                VECTOR opened = LARGER(score - first_step, zero);
                gap = LARGER(gap - extend, opened);
                gap_down[k] = LARGER(gap_down[k] - extend, opened);
                if (traced)
                    matrix->cells[(j + k) * n_rows + i] = score;
            }
            VECTOR both = LARGER(diagonal[1], score);
            best = LARGER(best, both);
            if (traced)
                matrix->rows[i].best = LARGER(matrix->rows[i].best, both);
            matrix->rows[i].score = score;
            matrix->rows[i].gap = gap;
        }
        matrix->columns[j].best = matrix->columns[j + 1].best = best;
        overall = LARGER(overall, best);
    }
    return overall;
}

struct SIZED(lane) {
    const LANE *cells;
    size_t n_rows;
    int32_t zero;
};

SHARED int32_t SIZED(read_cell)(const void *matrix, int32_t row, int32_t column, int32_t near)
{
    const struct SIZED(lane) *lane = matrix;
    (void)near;
    if (row <= 0 || column <= 0)
        return 0;
    size_t cell = (size_t)(column - 1) * lane->n_rows + (size_t)(row - 1);
    return lane->cells[cell * (VECTOR_SIZE / sizeof(LANE))] - lane->zero;
}

/* The lanes in which two vectors are equal, each as the bit of its first byte. */
static inline uint64_t SIZED(equal_lanes)(VECTOR a, VECTOR b)
{
    return top_bits((byte_vector)(a == b)) & (BITS == 8 ? UINT64_MAX : UINT64_MAX / 3);
}

static void SIZED(trace_lanes)(const struct group *group, const MATRIX *matrix, VECTOR best)
{
    const VECTOR zero = SIZED(zero)(group->scoring);
    struct peak peaks[VECTOR_SIZE] = {{0}};
    uint64_t open = ~SIZED(equal_lanes)(best, zero);
    for (uint32_t i = 0; i < group->n_rows; i++)
        for (uint64_t found = SIZED(equal_lanes)(matrix->rows[i].best, best) & open; found;
             found &= found - 1) {
            peaks[trailing_zeros(found) / sizeof(LANE)].row = (int32_t)i + 1;
            open ^= found & -found;
        }
    for (uint32_t j = 0; j < group->n_columns; j++)
        for (uint64_t found = SIZED(equal_lanes)(matrix->columns[j].best, best); found;
             found &= found - 1) {
            size_t lane = trailing_zeros(found) / sizeof(LANE);
            struct peak *peak = &peaks[lane];
            if (peak->row && !peak->column &&
                matrix->cells[j * group->n_rows + (uint32_t)peak->row - 1][lane] == best[lane])
                peak->column = (int32_t)j + 1;
        }
    const struct scoring scoring = *group->scoring;
    for (uint32_t i = 0; i < group->count; i++) {
        struct SIZED(lane) lane = {(const LANE *)matrix->cells + i, group->n_rows, zero[0]};
        peaks[i].score = group->pairs[i]->result;
        trace_pair(group->set, group->pairs[i], peaks[i], &scoring, SIZED(read_cell), &lane);
    }
}

static void SIZED(align_lanes)(const struct group *group, void *matrix, bool traced)
{
    SIZED(deal_letters)(group, matrix);
    VECTOR best = group->scoring->conversion ? SIZED(fill)(group, matrix, traced, true)
                  : traced                   ? SIZED(fill)(group, matrix, true, false)
                                             : SIZED(fill)(group, matrix, false, false);
    for (uint32_t lane = 0; lane < group->count; lane++)
        group->pairs[lane]->result = best[lane] - SIZED(zero)(group->scoring)[0];
    if (traced)
        SIZED(trace_lanes)(group, matrix, best);
}

#undef SIZED
#undef LANE
#undef VECTOR
#undef MATRIX
#undef LARGER
