/* Smith-Waterman with a pair in each lane of BITS bits. score.c includes it once for each width. */
#define SIZED(name) WITH_VARIANT(name, BITS)
#define PASTE_TYPE(bits) int##bits##_t
#define LANE_TYPE(bits) PASTE_TYPE(bits)
#define EXPAND(macro, ...) macro(__VA_ARGS__)
#define LANE LANE_TYPE(BITS)
#define VECTOR SIZED(vector)
#define LARGER(a, b) ((VECTOR)EXPAND(VECTOR_MAX, BITS, a, b))

typedef LANE VECTOR __attribute__((vector_size(VECTOR_SIZE), may_alias));

/* What a column hands to the next, for each query base. `unclear` is -1 in the lanes where the base
 * is ambiguous or past the query's end: OR-ed into a substitution score, it gives AMBIGUOUS_SCORE,
 * and no such cell can raise the best. */
struct SIZED(rows) {
    struct {
        VECTOR letter, unclear, score, gap;
    } row[LONGEST_UNBANDED];
};

static inline VECTOR SIZED(unclear)(VECTOR letters)
{
    return ~((letters == BASE_A) | (letters == BASE_C) | (letters == BASE_G) | (letters == BASE_T));
}

static void SIZED(score_lanes)(const struct pair_set *set, const uint64_t *keys, uint32_t count,
                               const struct scoring *scoring, struct SIZED(rows) * rows)
{
    enum { TILE = 64 };
    const VECTOR none = {0};
    const VECTOR zero = none + (LANE)(score_floor(scoring) - (1 << (BITS - 1)));
    const VECTOR match = none + (LANE)scoring->match, mismatch = none - (LANE)scoring->mismatch;
    const VECTOR extend = none + (LANE)scoring->extend, first_step = extend + (LANE)scoring->open;
    uint32_t n_rows = keyed_pair(set, keys[count - 1])->query_length, n_columns = 0;

    for (uint32_t i = 0; i < n_rows; i++) {
        rows->row[i].letter = none;
        rows->row[i].score = rows->row[i].gap = zero;
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        const struct pair pair = *keyed_pair(set, keys[lane]);
        const uint8_t *query = pair_query(set, &pair);
        for (uint32_t i = 0; i < pair.query_length; i++)
            ((LANE *)&rows->row[i].letter)[lane] = (LANE)query[i];
        n_columns = MAX_OF(n_columns, pair.target_length);
    }
    for (uint32_t i = 0; i < n_rows; i++)
        rows->row[i].unclear = SIZED(unclear)(rows->row[i].letter);

    VECTOR best = zero;
    for (uint32_t start = 0; start < n_columns; start += TILE) {
        VECTOR letters[TILE + 1] = {{0}};
        for (uint32_t lane = 0; lane < count; lane++) {
            const struct pair pair = *keyed_pair(set, keys[lane]);
            const uint8_t *target = pair_target(set, &pair);
            for (uint32_t j = start; j < MIN_OF(start + TILE, pair.target_length); j++)
                ((LANE *)&letters[j - start])[lane] = (LANE)target[j];
        }
        /* Two columns a sweep halve the traffic to the rows, and overlap two chains of gaps. */
        for (uint32_t j = 0; j < MIN_OF(TILE, n_columns - start); j += 2) {
            VECTOR unclear[] = {SIZED(unclear)(letters[j]), SIZED(unclear)(letters[j + 1])};
            VECTOR diagonal[] = {zero, zero}, gap_down[] = {zero, zero};
            for (uint32_t i = 0; i < n_rows; i++) {
                VECTOR score = rows->row[i].score, gap = rows->row[i].gap;
#pragma GCC unroll 2
                for (uint32_t k = 0; k < 2; k++) {
                    VECTOR step = (VECTOR)EXPAND(VECTOR_CHOOSE, BITS, rows->row[i].letter,
                                                 letters[j + k], match, mismatch);
                    VECTOR across = diagonal[k] + (step | rows->row[i].unclear | unclear[k]);
                    diagonal[k] = score;
                    score = LARGER(LARGER(across, gap), gap_down[k]);
                    VECTOR opened = LARGER(score - first_step, zero);
                    gap = LARGER(gap - extend, opened);
                    gap_down[k] = LARGER(gap_down[k] - extend, opened);
                    best = LARGER(best, score);
                }
                rows->row[i].score = score;
                rows->row[i].gap = gap;
            }
        }
    }
    for (uint32_t lane = 0; lane < count; lane++)
        keyed_pair(set, keys[lane])->result = best[lane] - zero[0];
}

#undef SIZED
#undef LANE
#undef VECTOR
#undef LARGER
