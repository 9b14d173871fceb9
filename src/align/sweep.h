/* The whole matrix of a long pair, or a rectangle of it, with all of a device at work on it. */
#ifndef BAMSIFT_ALIGN_SWEEP_H
#define BAMSIFT_ALIGN_SWEEP_H

#include "align/traceback.h"

/* This keeps a score in 27 bits. */
enum { LONGEST_SEQUENCE = 2000000 };

enum { SWEEP_PIECE = 256 };

/* `kept` holds every `spacing`-th row and the last, as rows.h describes them: scores and then
 * gaps. The caller gives the first, which is the row above the rectangle. To the left all is 0. */
struct sweep {
    const uint8_t *query, *target;
    int32_t rows, columns, spacing;
    int32_t *kept; /* aligned for any vector */
    struct peak peak;
};

/* What a row hands on to the columns further right. */
struct edge {
    int32_t corner; /* the score above its last cell */
    int32_t
        along; /* the best of its cells' scores, each less the cost of extending a gap from it */
};

SHARED int64_t sweep_stride(const struct sweep *sweep)
{
    return (int64_t)round_up((uint64_t)sweep->columns, SWEEP_PIECE);
}

/* The place of the row after `done` query bases. One that is not kept is overwritten there. */
SHARED int32_t *sweep_row(const struct sweep *sweep, int32_t done)
{
    return sweep->kept + (done + sweep->spacing - 1) / sweep->spacing * 2 * sweep_stride(sweep);
}

/* The kernel's own, one for each row. */
SHARED struct edge *sweep_edges(const struct sweep *sweep)
{
    return (struct edge *)(sweep_row(sweep, sweep->rows) + 2 * sweep_stride(sweep));
}

/* The bytes at `kept`. */
SHARED uint64_t sweep_size(const struct sweep *sweep)
{
    uint64_t n_kept = (uint64_t)(sweep->rows + sweep->spacing - 1) / (uint64_t)sweep->spacing + 1;
    return n_kept * 2 * sizeof(int32_t) * (uint64_t)sweep_stride(sweep) +
           round_up((uint64_t)sweep->rows, SWEEP_PIECE) * sizeof(struct edge);
}

#endif
