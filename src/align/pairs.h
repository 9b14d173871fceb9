/* What the alignment kernels take: pairs of sequences, in one arena. */
#ifndef BAMSIFT_ALIGN_PAIRS_H
#define BAMSIFT_ALIGN_PAIRS_H

#include "record/conversions.h"

/* Letters are BAM's base codes, and match if equal. A query's N is this, to match nothing. */
enum { LETTER_UNKNOWN = 16 };

/* Longer queries are scored within a band. */
enum { LONGEST_UNBANDED = 512 };

/* These bounds keep a substitution in 8 bits and an unbanded score in 16. */
enum { LARGEST_MATCH = 63, LARGEST_PENALTY = 127 };

/* The kernels for long pairs add a few extensions of a gap to a 32-bit score. */
enum { LARGEST_SCORE = INT32_MAX - UINT16_MAX };

struct scoring {
    int32_t match, mismatch, open, extend; /* a gap of k bases costs open + k * extend */
    int32_t band;
    enum conversion conversion; /* that counts as a match */
};

enum { AMBIGUOUS_SCORE = -1 };

/* For the kernels that score, its space in the arena holds the query and the target, a byte a
 * letter, and then a work area. For those that count edits, see planes.h. */
struct pair {
    uint64_t offset; /* a multiple of PAIR_ALIGNMENT */
    uint32_t query_length, target_length;
    uint32_t limit; /* of edits */
    uint32_t owner; /* the caller's number for it */
    int32_t result;
};

enum { PAIR_ALIGNMENT = 16 };

struct pair_set {
    struct pair *pairs;
    uint8_t *arena;
    uint32_t count;
    bool whole; /* edits are counted against all of a target, not against its best stretch */
    enum conversion conversion; /* that is no edit */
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
    return round_up((uint64_t)pair->query_length + pair->target_length, PAIR_ALIGNMENT);
}

SHARED bool pair_is_banded(const struct pair *pair)
{
    return pair->query_length > LONGEST_UNBANDED;
}

/* Short pairs are scored many at a time. The others are swept a row at a time. */
enum { LONGEST_SHORT_TARGET = 1024 };

SHARED bool pair_is_short(const struct pair *pair)
{
    return !pair_is_banded(pair) && pair->target_length <= LONGEST_SHORT_TARGET;
}

/* A banded pair's work area begins with its path: for each query base, the target base that it
 * faces, or for an inserted one the last target base before it. */
SHARED int32_t *pair_path(const struct pair_set *set, const struct pair *pair)
{
    return (int32_t *)(pair_query(set, pair) + pair_letters_size(pair));
}

SHARED uint64_t pair_size_for_scoring(const struct pair *pair)
{
    uint64_t path = pair_is_banded(pair) ? sizeof(int32_t) * pair->query_length : 0;
    return pair_letters_size(pair) + round_up(path, PAIR_ALIGNMENT);
}

SHARED int32_t substitution_score(const struct scoring *scoring, uint32_t query, uint32_t target)
{
    if (!base_is_definite(query) || !base_is_definite(target))
        return AMBIGUOUS_SCORE;
    return query == target || is_conversion(scoring->conversion, query, target)
               ? scoring->match
               : -scoring->mismatch;
}

#endif
