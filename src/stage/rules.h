/* The rules that select records, and the edits made to them. Limits are inclusive. */
#ifndef BAMSIFT_STAGE_RULES_H
#define BAMSIFT_STAGE_RULES_H

#include "record/errors.h"
#include "record/name_set.h"
#include "record/regions.h"
#include "stage/tally.h"

/* In the order they are applied. A record's verdict is the first rule that it failed. */
#define FOR_EACH_VERDICT(X)                                    \
    X(KEPT, "kept")                                            \
    X(RULE_FLAGS, "flags")                                     \
    X(RULE_MAPQ, "mapq")                                       \
    X(RULE_REGIONS, "regions")                                 \
    X(RULE_EXCLUDED_REGIONS, "excluded_regions")               \
    X(RULE_SUBSAMPLE, "subsample")                             \
    X(RULE_NAME, "name")                                       \
    X(RULE_READ_GROUP, "read_group")                           \
    X(RULE_LIBRARY, "library")                                 \
    X(RULE_TAG, "tag")                                         \
    X(RULE_QUERY_LENGTH, "query_length")                       \
    X(RULE_LENGTH, "length")                                   \
    X(RULE_N_BASES, "n_bases")                                 \
    X(RULE_SAME_CONTIG, "same_contig")                         \
    X(RULE_ORIENTATION, "orientation")                         \
    X(RULE_INSERT, "insert")                                   \
    X(RULE_MEAN_QUALITY, "mean_quality")                       \
    X(RULE_EXPRESSION, "expression")                           \
    X(RULE_ALIGNED_LENGTH, "aligned_length")                   \
    X(RULE_ALIGNED_FRACTION, "aligned_fraction")               \
    X(RULE_CLIP, "clip")                                       \
    X(RULE_INDEL_BASES, "indel_bases")                         \
    X(RULE_MISMATCHES, "mismatches")                           \
    X(RULE_ERRORS, "errors")                                   \
    X(RULE_IDENTITY, "identity")                               \
    X(RULE_GAP_COMPRESSED_IDENTITY, "gap_compressed_identity") \
    X(RULE_EDITS, "edits")                                     \
    X(RULE_SCORE, "score")                                     \
    X(RULE_GAIN, "gain")                                       \
    X(RULE_SCREEN, "screen")                                   \
    X(RULE_ORPHAN, "orphan")                                   \
    X(RULE_MATE, "mate")

#define VERDICT_CONSTANT(constant, name) constant,
enum verdict { FOR_EACH_VERDICT(VERDICT_CONSTANT) N_VERDICTS };

/* Sets of rules have a bit for each. */
#define RULE_BIT(rule) (1U << (rule))
#define RULES_FROM(first, last) (2 * RULE_BIT(last) - RULE_BIT(first))
#define RULES_ON_TAGS RULES_FROM(RULE_READ_GROUP, RULE_TAG)
#define RULES_ON_ALIGNMENT RULES_FROM(RULE_ALIGNED_LENGTH, RULE_GAIN)
#define RULES_ON_MISMATCHES RULES_FROM(RULE_MISMATCHES, RULE_GAP_COMPRESSED_IDENTITY)
/* Among a record's failures: it passed a rule that could not be computed for it. */
#define UNCHECKED RULE_BIT(KEPT)

/* A decimal as the user wrote it, so that comparing with it is exact. */
struct fraction {
    uint32_t numerator, denominator;
};

/* A number of bases, or a share of those judged if the denominator is not 0. */
struct amount {
    uint32_t bases;
    struct fraction share;
};

/* The upper limit is kept as its complement, so that zeros set no limit. */
struct bounds {
    uint32_t least, below_most;
};

/* A subsample is the names whose hash, of this many bits, is below a limit. */
enum { SUBSAMPLE_BITS = 24 };

/* What is looked up. The engine builds it in the back end's memory, once it has the header. */
struct lists {
    struct regions regions, excluded_regions;
    struct name_set names, read_groups, library_groups, tag_values, tags;
    const uint8_t *renamings;
};

struct rules {
    uint32_t active;
    uint32_t required_flags, rejected_flags, wanted_flags, rejected_together;
    struct bounds mapq, length, insert;
    uint32_t subsample_seed, subsample_limit;
    uint32_t tag, min_query_length;
    enum orientation orientation;
    bool excludes_names, excludes_read_groups, needs_read_group;
    struct fraction min_mean_quality;
    struct amount max_n;
    bool knows_empty_reads; /* a read of no bases is not one whose SEQ was left out */

    uint32_t min_aligned_length, max_indel_bases, max_mismatches, max_errors;
    struct fraction min_aligned_fraction, min_identity, min_gap_compressed_identity;
    struct amount max_clip, max_edits;
    bool count_clips;
    uint32_t min_score, max_gain;
};

/* What becomes of a record that fails a rule. */
enum fate { FATE_DROP, FATE_SET_ASIDE, FATE_MARK, FATE_UNMAP };

struct edits {
    uint32_t added_flags, removed_flags;
    bool removes_tags, keeps_listed_tags; /* otherwise it removes those listed */
    bool calmd, use_equals;
    enum fate fate;
    bool gives_reasons;
};

SHARED bool rule_active(const struct rules *rules, enum verdict rule)
{
    return rules->active >> rule & 1;
}

SHARED uint64_t amount_of(struct amount amount, uint64_t whole)
{
    return amount.share.denominator ? whole * amount.share.numerator / amount.share.denominator
                                    : amount.bases;
}

SHARED bool in_bounds(struct bounds bounds, uint64_t value)
{
    return value >= bounds.least && value <= (uint32_t)~bounds.below_most;
}

SHARED bool falls_short(uint64_t part, uint64_t whole, struct fraction least)
{
    return part * least.denominator < whole * least.numerator;
}

#endif
