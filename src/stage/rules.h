/* The rules that select records: their list, their limits and their tests. */
#ifndef BAMSIFT_STAGE_RULES_H
#define BAMSIFT_STAGE_RULES_H

#include <assert.h>

#include "record/errors.h"
#include "record/properties.h"
#include "stage/limits.h"
#include "stage/lists.h"

enum rule_trait {
    /* Where it is tested. One with none of these has code of its own. */
    ON_FIELDS = 1 << 0,     /* passes_field_rule */
    ON_SHAPE = 1 << 1,      /* judge_shape */
    ON_MISMATCHES = 1 << 2, /* judge_errors */
    ON_WINDOW = 1 << 3,     /* stage/max_edits.h */
    ON_SCORE = 1 << 4,      /* judge_scores */
    ON_ALIGNMENT = ON_SHAPE | ON_MISMATCHES | ON_WINDOW | ON_SCORE,

    READS_TAGS = 1 << 5,
    READS_BASES = 1 << 6, /* a record without them passes unchecked, as with the next */
    READS_QUALITIES = 1 << 7,
    SUITS_FASTQ = 1 << 8,
};

/* In the order they are applied. A record's verdict is the first rule that it failed. */
#define FOR_EACH_VERDICT(X)                                                         \
    X(KEPT, "kept", 0)                                                              \
    X(RULE_FLAGS, "flags", SUITS_FASTQ)                                             \
    X(RULE_MAPQ, "mapq", 0)                                                         \
    X(RULE_REGIONS, "regions", ON_FIELDS)                                           \
    X(RULE_EXCLUDED_REGIONS, "excluded_regions", ON_FIELDS)                         \
    X(RULE_SUBSAMPLE, "subsample", ON_FIELDS | SUITS_FASTQ)                         \
    X(RULE_NAME, "name", ON_FIELDS | SUITS_FASTQ)                                   \
    X(RULE_READ_GROUP, "read_group", ON_FIELDS | READS_TAGS)                        \
    X(RULE_LIBRARY, "library", ON_FIELDS | READS_TAGS)                              \
    X(RULE_TAG, "tag", ON_FIELDS | READS_TAGS | SUITS_FASTQ)                        \
    X(RULE_QUERY_LENGTH, "query_length", ON_FIELDS)                                 \
    X(RULE_LENGTH, "length", ON_FIELDS | SUITS_FASTQ)                               \
    X(RULE_N_BASES, "n_bases", ON_FIELDS | READS_BASES | SUITS_FASTQ)               \
    X(RULE_SAME_CONTIG, "same_contig", ON_FIELDS)                                   \
    X(RULE_ORIENTATION, "orientation", ON_FIELDS)                                   \
    X(RULE_INSERT, "insert", ON_FIELDS)                                             \
    X(RULE_MEAN_QUALITY, "mean_quality", ON_FIELDS | READS_QUALITIES | SUITS_FASTQ) \
    X(RULE_EXPRESSION, "expression", READS_TAGS | SUITS_FASTQ)                      \
    X(RULE_ALIGNED_LENGTH, "aligned_length", ON_SHAPE)                              \
    X(RULE_ALIGNED_FRACTION, "aligned_fraction", ON_SHAPE)                          \
    X(RULE_CLIP, "clip", ON_SHAPE)                                                  \
    X(RULE_INDEL_BASES, "indel_bases", ON_SHAPE)                                    \
    X(RULE_MISMATCHES, "mismatches", ON_MISMATCHES)                                 \
    X(RULE_ERRORS, "errors", ON_MISMATCHES)                                         \
    X(RULE_IDENTITY, "identity", ON_MISMATCHES)                                     \
    X(RULE_GAP_COMPRESSED_IDENTITY, "gap_compressed_identity", ON_MISMATCHES)       \
    X(RULE_EDITS, "edits", ON_WINDOW)                                               \
    X(RULE_SCORE, "score", ON_SCORE)                                                \
    X(RULE_GAIN, "gain", ON_SCORE)                                                  \
    X(RULE_SCREEN, "screen", SUITS_FASTQ)                                           \
    X(RULE_ORPHAN, "orphan", 0)                                                     \
    X(RULE_MATE, "mate", 0)

#define VERDICT_CONSTANT(constant, name, traits) constant,
enum verdict { FOR_EACH_VERDICT(VERDICT_CONSTANT) N_VERDICTS };

typedef uint64_t rule_set;
static_assert(N_VERDICTS <= 8 * sizeof(rule_set), "a set has a bit for each rule");

#define RULE_BIT(rule) ((rule_set)1 << (rule))
/* Among a record's failures: it passed a rule that could not be computed for it. */
#define UNCHECKED RULE_BIT(KEPT)

struct rules {
    rule_set active;
    uint32_t required_flags, rejected_flags, wanted_flags, rejected_together;
    struct bounds mapq, length, insert;
    uint32_t subsample_seed, subsample_limit; /* a name's hash must be below this */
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

SHARED bool rule_active(const struct rules *rules, enum verdict rule)
{
    return rules->active >> rule & 1;
}

/* Those that have any of the traits, which the compiler turns into one mask. */
SHARED rule_set active_rules(const struct rules *rules, uint32_t traits)
{
#define BIT_IF_IT_HAS(constant, name, own) | (rule_set)(((own)&traits) != 0) << (constant)
    return rules->active & (0 FOR_EACH_VERDICT(BIT_IF_IT_HAS));
#undef BIT_IF_IT_HAS
}

SHARED rule_set failing(bool fails, enum verdict rule)
{
    return (rule_set)fails << rule;
}

SHARED bool flags_pass(const struct rules *rules, uint32_t flag)
{
    return (flag & rules->required_flags) == rules->required_flags &&
           !(flag & rules->rejected_flags) &&
           (!rules->wanted_flags || (flag & rules->wanted_flags)) &&
           (!rules->rejected_together || (~flag & rules->rejected_together));
}

SHARED bool read_group_passes(const struct rules *rules, const struct lists *lists,
                              const struct record *r)
{
    const uint8_t *tag = tag_find(r->tags, r->end, TAG_NAME('R', 'G'));
    if (!tag)
        return !rules->needs_read_group;
    return !lists->read_groups.words ||
           tag_value_is_listed(&lists->read_groups, tag, r->end) != rules->excludes_read_groups;
}

SHARED bool passes_field_rule(enum verdict rule, const struct rules *rules,
                              const struct lists *lists, const struct record *r)
{
    bool single = !(r->flag & BAM_FPAIRED);
    switch (rule) {
    case RULE_REGIONS:
        return record_overlaps(r, &lists->regions);
    case RULE_EXCLUDED_REGIONS:
        return !record_overlaps(r, &lists->excluded_regions);
    case RULE_SUBSAMPLE:
        return subsample_hash(r, rules->subsample_seed) < rules->subsample_limit;
    case RULE_NAME:
        return name_is_listed(&lists->names, r) != rules->excludes_names;
    case RULE_READ_GROUP:
        return read_group_passes(rules, lists, r);
    case RULE_LIBRARY:
        return has_tag(r, TAG_NAME('R', 'G'), &lists->library_groups);
    case RULE_TAG:
        return has_tag(r, rules->tag, &lists->tag_values);
    case RULE_QUERY_LENGTH:
        return query_length(r) >= rules->min_query_length;
    case RULE_LENGTH:
        return in_bounds(rules->length, r->length ? r->length : (uint64_t)cigar_end(r).base);
    case RULE_N_BASES:
        return count_n_bases(r) <= amount_of(rules->max_n, r->length);
    case RULE_SAME_CONTIG:
        return single || mates_share_contig(r);
    case RULE_ORIENTATION:
        return single || (mates_share_contig(r) && stated_orientation(r) == rules->orientation);
    case RULE_INSERT:
        return single || (r->insert_size &&
                          in_bounds(rules->insert,
                                    (uint64_t)MAX_OF(r->insert_size, -(int64_t)r->insert_size)));
    case RULE_MEAN_QUALITY:
        return !falls_short(sum_bytes(r->qualities, r->length), r->length, rules->min_mean_quality);
    default:
        return true;
    }
}

/* These three say which of their rules would fail, whether active or not. */

SHARED rule_set judge_shape(const struct rules *rules, const struct cigar_totals *t,
                            struct clips clips)
{
    uint64_t aligned = aligned_bases(t) + t->inserted;
    uint64_t whole = saturate_u32(aligned + clips.before + clips.after);
    return failing(aligned < rules->min_aligned_length, RULE_ALIGNED_LENGTH) |
           failing(falls_short(saturate_u32(aligned), whole, rules->min_aligned_fraction),
                   RULE_ALIGNED_FRACTION) |
           failing(MAX_OF(clips.before, clips.after) > amount_of(rules->max_clip, whole),
                   RULE_CLIP) |
           failing(t->inserted + t->deleted > rules->max_indel_bases, RULE_INDEL_BASES);
}

SHARED rule_set judge_errors(const struct rules *rules, const struct error_counts *counts)
{
    return failing(counts->mismatches > rules->max_mismatches, RULE_MISMATCHES) |
           failing(total_errors(counts) > rules->max_errors, RULE_ERRORS) |
           failing(falls_short(counts->matches, alignment_columns(counts), rules->min_identity),
                   RULE_IDENTITY) |
           failing(falls_short(counts->matches, gap_compressed_columns(counts),
                               rules->min_gap_compressed_identity),
                   RULE_GAP_COMPRESSED_IDENTITY);
}

SHARED rule_set judge_scores(const struct rules *rules, uint32_t score, uint32_t gain)
{
    return failing(score < rules->min_score, RULE_SCORE) |
           failing(gain > rules->max_gain, RULE_GAIN);
}

#endif
