/* The rules that select records. Limits are inclusive. */
#ifndef BAMSIFT_STAGE_RULES_H
#define BAMSIFT_STAGE_RULES_H

#include "record/errors.h"

/* In the order they are applied. A record's verdict is the first rule that it failed. */
#define FOR_EACH_VERDICT(X)      \
    X(KEPT, "kept")              \
    X(RULE_FLAGS, "flags")       \
    X(RULE_MAPQ, "mapq")         \
    X(RULE_ERRORS, "errors")     \
    X(RULE_IDENTITY, "identity") \
    X(RULE_EDITS, "edits")

#define VERDICT_CONSTANT(constant, name) constant,
enum verdict { FOR_EACH_VERDICT(VERDICT_CONSTANT) N_VERDICTS };

/* A decimal as the user wrote it, so that comparing with it is exact. */
struct fraction {
    uint32_t numerator, denominator;
};

/* A number of bases, or a share of those judged if the denominator is not 0. */
struct amount {
    uint32_t bases;
    struct fraction share;
};

struct rules {
    uint32_t active; /* a bit for each enum verdict */
    uint32_t required_flags, rejected_flags, min_mapq, max_errors;
    struct fraction min_identity;
    struct amount max_edits;
    bool count_clips;
};

SHARED bool rule_active(const struct rules *rules, enum verdict rule)
{
    return rules->active >> rule & 1;
}

SHARED bool rules_need_errors(const struct rules *rules)
{
    return rule_active(rules, RULE_ERRORS) || rule_active(rules, RULE_IDENTITY);
}

SHARED uint64_t amount_of(struct amount amount, uint64_t whole)
{
    return amount.share.denominator ? whole * amount.share.numerator / amount.share.denominator
                                    : amount.bases;
}

/* The rules that need no measuring. A record with no alignment fails those about one. */
SHARED enum verdict judge_fields(const struct rules *rules, const struct record *r)
{
    if ((r->flag & rules->required_flags) != rules->required_flags ||
        (r->flag & rules->rejected_flags))
        return RULE_FLAGS;
    if (r->mapq < rules->min_mapq)
        return RULE_MAPQ;
    uint32_t about_alignment = rules->active >> RULE_ERRORS << RULE_ERRORS;
    return about_alignment && !record_is_aligned(r) ? (enum verdict)trailing_zeros(about_alignment)
                                                    : KEPT;
}

SHARED enum verdict judge_errors(const struct rules *rules, const struct error_counts *counts)
{
    if (rule_active(rules, RULE_ERRORS) && total_errors(counts) > rules->max_errors)
        return RULE_ERRORS;
    if (rule_active(rules, RULE_IDENTITY) &&
        (uint64_t)counts->matches * rules->min_identity.denominator <
            alignment_columns(counts) * rules->min_identity.numerator)
        return RULE_IDENTITY;
    return KEPT;
}

#endif
