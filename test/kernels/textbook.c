#include "textbook.h"

#include <err.h>
#include <stdlib.h>

enum { FAR_BELOW = -1000000 };

int plain_substitution(const struct scoring *scoring, int a, int b)
{
    if (__builtin_popcount(a & 15) != 1 || __builtin_popcount(b & 15) != 1)
        return -1;
    return a == b ? scoring->match : -scoring->mismatch;
}

struct scoring random_scoring(struct trial *trial)
{
    bool mild = one_in(trial, 2);
    uint32_t penalty = mild ? 8 : LARGEST_PENALTY;
    struct scoring scoring;
    scoring.match = (int32_t)random_extreme(trial, 1, mild ? 3 : LARGEST_MATCH);
    scoring.mismatch = (int32_t)random_extreme(trial, 0, penalty);
    scoring.open = (int32_t)random_extreme(trial, 0, penalty);
    scoring.extend = (int32_t)random_extreme(trial, 1, penalty);
    scoring.band = one_in(trial, 10) ? INT32_MAX : (int32_t)random_extreme(trial, 0, 260);
    return scoring;
}

struct textbook_cell *textbook_cell(const struct textbook *matrix, int row, int column)
{
    return &matrix->cells[(size_t)row * (size_t)(matrix->columns + 1) + (size_t)column];
}

static int facing(const struct textbook *matrix, int i, int j)
{
    return MAX_OF(textbook_cell(matrix, i - 1, j - 1)->best, 0) +
           plain_substitution(&matrix->scoring, matrix->query[i - 1], matrix->target[j - 1]);
}

static bool in_band(const struct textbook *matrix, const int32_t *path, int i, int j)
{
    int64_t reach = i + 1 < matrix->rows ? MAX_OF(path[i], path[i + 1] - 1) : path[i];
    return j >= (int64_t)path[i] - matrix->scoring.band && j <= reach + matrix->scoring.band;
}

struct textbook fill_textbook(const struct pair_set *set, const struct pair *pair,
                              const struct scoring *scoring, const int32_t *path)
{
    struct textbook matrix = {pair_query(set, pair), pair_target(set, pair),
                              (int)pair->query_length, (int)pair->target_length, *scoring};
    if (!(matrix.cells =
              malloc((pair->query_length + 1) * (pair->target_length + 1) * sizeof *matrix.cells)))
        errx(EXIT_FAILURE, "out of memory");
    for (int i = 0; i <= matrix.rows; i++) {
        for (int j = 0; j <= matrix.columns; j++) {
            struct textbook_cell *cell = textbook_cell(&matrix, i, j);
            *cell = (struct textbook_cell){FAR_BELOW, FAR_BELOW, FAR_BELOW};
            if (i == 0 || j == 0 || (path && !in_band(&matrix, path, i - 1, j - 1)))
                continue;
            const struct textbook_cell *above = textbook_cell(&matrix, i - 1, j);
            int diagonal = facing(&matrix, i, j);
            cell->across = MAX_OF(cell[-1].across, cell[-1].best - scoring->open) - scoring->extend;
            cell->down = MAX_OF(above->down, above->best - scoring->open) - scoring->extend;
            cell->best = MAX_OF(MAX_OF(diagonal, 0), MAX_OF(cell->across, cell->down));
            if (cell->best > matrix.peak.score)
                matrix.peak = (struct peak){cell->best, i, j};
        }
    }
    return matrix;
}

struct peak follow_textbook(const struct textbook *matrix, char *letters)
{
    int i = matrix->peak.row, j = matrix->peak.column;
    int first_step = matrix->scoring.open + matrix->scoring.extend;
    for (char gap = 0; textbook_cell(matrix, i, j)->best > 0;) {
        const struct textbook_cell *cell = textbook_cell(matrix, i, j);
        if (!gap && cell->best == facing(matrix, i, j)) {
            *letters++ = matrix->query[--i] == matrix->target[--j] ? '=' : 'X';
            continue;
        }
        if (!gap)
            gap = cell->best == cell->across ? 'D' : 'I';
        *letters++ = gap;
        if (gap == 'D' ? textbook_cell(matrix, i, --j)->best - first_step == cell->across
                       : textbook_cell(matrix, --i, j)->best - first_step == cell->down)
            gap = 0;
    }
    *letters = '\0';
    return (struct peak){0, i, j};
}
