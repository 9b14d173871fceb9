/* What the alignment kernels take: pairs of sequences, a byte a base, in one arena. */
#ifndef BAMSIFT_ALIGN_PAIRS_H
#define BAMSIFT_ALIGN_PAIRS_H

#include "record/bases.h"

/* Letters are BAM's base codes, and match if equal. A query's N is this, to match nothing. */
enum { LETTER_UNKNOWN = 16 };

/* Longer queries are scored within a band. */
enum { LONGEST_UNBANDED = 512 };

/* These bounds keep a substitution in 8 bits and an unbanded score in 16. */
enum { LARGEST_MATCH = 63, LARGEST_PENALTY = 127 };

struct scoring {
    int32_t match, mismatch, open, extend; /* a gap of k bases costs open + k * extend */
    int32_t band;
};

enum { AMBIGUOUS_SCORE = -1 };

/* Its space in the arena holds the query, the target, and the kernel's own work area. */
struct pair {
    uint64_t offset; /* a multiple of 8 */
    uint32_t query_length, target_length;
    uint32_t limit; /* of edits */
    uint32_t owner; /* the caller's number for it */
    int32_t result;
};

struct pair_set {
    struct pair *pairs;
    uint8_t *arena;
    uint32_t count;
};

/* The result of testing a pair against its limit. */
enum { PAIR_TOO_FAR, PAIR_WITHIN };

SHARED uint8_t *pair_query(const struct pair_set *set, const struct pair *pair)
{
    return set->arena + pair->offset;
}

SHARED uint8_t *pair_target(const struct pair_set *set, const struct pair *pair)
{
    return pair_query(set, pair) + pair->query_length;
}

SHARED uint64_t pair_letters_size(const struct pair *pair)
{
    return round_up((uint64_t)pair->query_length + pair->target_length, 8);
}

SHARED uint8_t *pair_work_area(const struct pair_set *set, const struct pair *pair)
{
    return pair_query(set, pair) + pair_letters_size(pair);
}

SHARED uint64_t pair_size_for_edits(const struct pair *pair)
{
    return pair_letters_size(pair) + round_up(pair->target_length, 8);
}

SHARED bool pair_is_banded(const struct pair *pair)
{
    return pair->query_length > LONGEST_UNBANDED;
}

/* A banded pair's work area begins with its path: for each query base, the target base that it
 * faces, or for an inserted one the last target base before it. Two rows of scores follow. */
SHARED int32_t *pair_path(const struct pair_set *set, const struct pair *pair)
{
    return (int32_t *)pair_work_area(set, pair);
}

SHARED uint64_t pair_size_for_scoring(const struct pair *pair)
{
    uint64_t words = pair->query_length + 2 * (uint64_t)pair->target_length;
    return pair_letters_size(pair) + (pair_is_banded(pair) ? round_up(4 * words, 8) : 0);
}

SHARED int32_t substitution_score(const struct scoring *scoring, uint32_t a, uint32_t b)
{
    if (!base_is_definite(a) || !base_is_definite(b))
        return AMBIGUOUS_SCORE;
    return a == b ? scoring->match : -scoring->mismatch;
}

#endif
