/* Random pairs of sequences for the alignment kernels. */
#ifndef BAMSIFT_TEST_PAIRS_H
#define BAMSIFT_TEST_PAIRS_H

#include "trial.h"

/* Rates are in thousandths. */
struct pair_shape {
    uint32_t query_length, target_length;
    int32_t start; /* the target base that the first query base is copied from */
    uint32_t substitutions, gaps, longest_gap, ambiguous;
    uint32_t period; /* of a repeating target, or 0 */
};

typedef uint64_t pair_sizer(const struct pair *);

struct pair_maker {
    struct pair_set set; /* in host memory */
    uint64_t arena_size;
    pair_sizer *size;
};

struct pair_maker begin_pairs(struct trial *trial, uint32_t count, uint32_t longest,
                              pair_sizer *size);
/* The target is at most `margin` longer than the query. */
struct pair_shape random_shape(struct trial *trial, uint32_t query_length, uint32_t margin);
/* A short read in its window. */
struct pair_shape typical_shape(uint32_t flank, uint32_t substitutions);
/* A banded pair that has room gets the path by which its query was copied. */
struct pair *make_pair(struct trial *trial, struct pair_maker *maker, struct pair_shape shape);
struct pair_set upload_pairs(struct trial *trial, const struct pair_maker *maker);

#endif
