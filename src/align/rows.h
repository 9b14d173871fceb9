/* The rows of a long pair's matrix: which columns each has, and where it is kept. */
#ifndef BAMSIFT_ALIGN_ROWS_H
#define BAMSIFT_ALIGN_ROWS_H

#include "align/traceback.h"
#include "align/words.h"

/* Rows are read and written in aligned pieces of at most this many columns. */
enum { ROW_PIECE = 16, STRIP_ROWS = 64 };

/* Columns here count from 0, as the target's bases do. */
struct column_span {
    int32_t first, end;
};

/* For each column, the cell's score and that of the best gap down the column that ends there.
 * Negative scores never matter to a local alignment, so 0 also stands for cells off the band. */
struct band_row {
    int32_t *scores, *gaps;
    struct column_span span;
};

struct band {
    const int32_t *path; /* NULL if all columns count */
    int32_t rows, columns, reach;
    int64_t stride;
};

SHARED struct band band_of(const struct pair_set *set, const struct pair *pair,
                           const struct scoring *scoring)
{
    struct band band = {pair_is_banded(pair) ? pair_path(set, pair) : NULL,
                        (int32_t)pair->query_length, (int32_t)pair->target_length, scoring->band,
                        0};
    int64_t width = band.path ? MIN_OF(2 * (int64_t)band.reach + 1, band.columns) : band.columns;
    band.stride = (int64_t)round_up((uint64_t)width, ROW_PIECE) + 2 * ROW_PIECE;
    return band;
}

/* A row also covers the deletion that follows it. */
SHARED struct column_span band_span(const struct band *band, int32_t index)
{
    struct column_span span = {0, index < 0 ? 0 : band->columns};
    if (band->path && index >= 0) {
        int32_t own = band->path[index], next = band->path[MIN_OF(index + 1, band->rows - 1)];
        int32_t last = MAX_OF(own, next - 1);
        /* In this order nothing overflows, however wide the band. */
        span.first = own > band->reach ? MIN_OF(own - band->reach, band->columns) : 0;
        if (last < band->columns - 1 - band->reach)
            span.end = MAX_OF(last + band->reach + 1, 0);
    }
    return span;
}

/* Places for rows, each a stride after the one before. However wide a deletion makes a row, it ends
 * less than a stride after the next begins, so they never overlap. */
struct shelf {
    int32_t *cells;
    int64_t size; /* of the scores, which the gaps follow */
};

SHARED struct shelf shelf_at(int32_t *cells, const struct band *band, int32_t n_places)
{
    struct shelf shelf = {cells, (n_places - 1) * band->stride +
                                     (int64_t)round_up((uint64_t)band->columns, ROW_PIECE)};
    return shelf;
}

SHARED struct band_row shelf_row(const struct shelf *shelf, const struct band *band, int32_t place,
                                 int32_t index)
{
    int32_t *scores = shelf->cells + place * band->stride;
    struct band_row row = {scores, scores + shelf->size, band_span(band, index)};
    return row;
}

SHARED int32_t count_strips(const struct band *band, bool traced)
{
    return traced ? band->rows / STRIP_ROWS + 1 : 1;
}

/* The bytes that align_banded_pair needs, which it wants aligned for any vector. */
SHARED uint64_t banded_scratch_size(const struct pair_set *set, const struct pair *pair,
                                    const struct scoring *scoring, bool traced)
{
    struct band band = band_of(set, pair, scoring);
    int64_t size = shelf_at(NULL, &band, count_strips(&band, traced)).size +
                   (traced ? shelf_at(NULL, &band, STRIP_ROWS).size : 0);
    return 2 * sizeof(int32_t) * (uint64_t)size;
}

SHARED struct peak lanes_best_peak(struct peak peak, uint32_t lanes)
{
    struct peak best = {lanes_largest(peak.score, lanes), 0, 0};
    bool tied = peak.score == best.score;
    best.row = -lanes_largest(tied ? -peak.row : INT32_MIN, lanes);
    best.column = -lanes_largest(tied && peak.row == best.row ? -peak.column : INT32_MIN, lanes);
    return best;
}

#endif
