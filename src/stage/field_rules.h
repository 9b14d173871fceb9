/* The rules that need no measuring. */
#ifndef BAMSIFT_STAGE_FIELD_RULES_H
#define BAMSIFT_STAGE_FIELD_RULES_H

#include "record/fastq_tags.h"
#include "stage/rules.h"

SHARED bool flags_pass(const struct rules *rules, uint32_t flag)
{
    return (flag & rules->required_flags) == rules->required_flags &&
           !(flag & rules->rejected_flags) &&
           (!rules->wanted_flags || (flag & rules->wanted_flags)) &&
           (!rules->rejected_together || (~flag & rules->rejected_together));
}

SHARED bool record_overlaps(const struct record *r, const struct regions *regions)
{
    return r->contig >= 0 && find_span(regions, r->contig, r->position, record_end_position(r));
}

/* samtools' hash, so that a seed picks the same reads: X31, then Thomas Wang's mixing. */
SHARED bool in_subsample(const struct rules *rules, const struct record *r)
{
    uint32_t hash = 0, length;
    const uint8_t *name = whole_name(r, &length);
    for (uint32_t i = 0; i < length && name[i]; i++)
        hash = 31 * hash + (uint32_t)(int8_t)name[i];
    hash ^= rules->subsample_seed;
    hash += ~(hash << 15);
    hash = 9 * (hash ^ hash >> 10);
    hash ^= hash >> 6;
    hash += ~(hash << 11);
    return (hash ^ hash >> 16) % (1 << SUBSAMPLE_BITS) < rules->subsample_limit;
}

SHARED bool is_listed(const struct name_set *set, const uint8_t *text, uint32_t length)
{
    return name_set_find(set, text, length) != NOT_IN_SET;
}

SHARED bool name_is_listed(const struct name_set *set, const struct record *r)
{
    uint32_t length;
    const uint8_t *name = whole_name(r, &length);
    return is_listed(set, name, length);
}

/* Values are compared as text. Arrays and real numbers have none. */
SHARED bool tag_value_is_listed(const struct name_set *set, const uint8_t *tag, const uint8_t *end)
{
    enum { DIGITS_END = 16 };
    int64_t number;
    if (tag[TAG_TYPE] == 'A' || tag_text(tag))
        return is_listed(set, tag + TAG_VALUE,
                         tag_text(tag) ? tag_size(tag, end) - TAG_VALUE - 1 : 1);
    if (!tag_integer(tag, &number))
        return false;
    uint32_t words[8] = {0}, rest = (uint32_t)(number < 0 ? -number : number), first = DIGITS_END;
    uint8_t *text = (uint8_t *)words;
    do
        text[--first] = (uint8_t)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        text[--first] = '-';
    return is_listed(set, text + first, DIGITS_END - first);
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

/* Any value passes if there is no list. */
SHARED bool has_tag(const struct record *r, uint32_t name, const struct name_set *values)
{
    const uint8_t *tag = tag_find(r->tags, r->end, name);
    return tag && (!values->words || tag_value_is_listed(values, tag, r->end));
}

SHARED uint64_t query_length(const struct record *r)
{
    uint64_t length = 0;
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);)
        length += op_takes_bases(walk.op) || walk.op == BAM_CHARD_CLIP ? walk.length : 0;
    return length;
}

SHARED bool mates_share_contig(const struct record *r)
{
    return !(r->flag & (BAM_FUNMAP | BAM_FMUNMAP)) && r->contig >= 0 && r->contig == r->mate_contig;
}

/* From what both mates know, so that they agree. */
SHARED enum orientation stated_orientation(const struct record *r)
{
    bool reverse = r->flag & BAM_FREVERSE;
    if (reverse == !!(r->flag & BAM_FMREVERSE))
        return SAME_STRAND;
    int64_t towards_mate =
        r->insert_size ? r->insert_size : (int64_t)r->mate_position - r->position;
    return (reverse ? towards_mate <= 0 : towards_mate >= 0) ? INWARD : OUTWARD;
}

SHARED uint64_t sum_bytes(const uint8_t *bytes, uint32_t count)
{
    const uint64_t even = 0x00ff00ff00ff00ff, gather = 0x0001000100010001;
    uint64_t sum = 0;
    /* The four 16-bit sums, and their total, hold 256 bytes. */
    for (uint32_t at = 0; at < count;) {
        uint64_t sums = 0;
        for (uint32_t end = MIN_OF(at + 256, count); at < end; at += 8) {
            uint64_t word = name_word(bytes, at, count);
            sums += (word & even) + (word >> 8 & even);
        }
        sum += sums * gather >> 48;
    }
    return sum;
}

SHARED uint32_t count_n_bases(const struct record *r)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < r->length; at += 16)
        count += (uint32_t)count_ones(bases_that_are_n(sixteen_bases(r->bases, at)) &
                                      first_bases(r->length - at));
    return count;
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
        return in_subsample(rules, r);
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
    default:
        return !falls_short(sum_bytes(r->qualities, r->length), r->length, rules->min_mean_quality);
    }
}

/* Returns the rules that it fails: at least the first, or `all` of them. */
SHARED uint32_t judge_fields(const struct rules *rules, const struct lists *lists,
                             const struct record *r, bool all)
{
    uint32_t failures = (flags_pass(rules, r->flag) ? 0 : RULE_BIT(RULE_FLAGS)) |
                        (in_bounds(rules->mapq, r->mapq) ? 0 : RULE_BIT(RULE_MAPQ));
    uint32_t left = rules->active & RULES_FROM(RULE_REGIONS, RULE_MEAN_QUALITY);
    if (!left)
        return failures;
    bool has_bases = r->length || rules->knows_empty_reads;
    uint32_t unknown = left & ((has_bases || r->n_cigar ? 0 : RULE_BIT(RULE_LENGTH)) |
                               (has_bases ? 0 : RULE_BIT(RULE_N_BASES)) |
                               (record_has_qualities(r) ? 0 : RULE_BIT(RULE_MEAN_QUALITY)));
    for (left &= ~unknown; left && (all || !failures); left &= left - 1) {
        enum verdict rule = (enum verdict)trailing_zeros(left);
        failures |= passes_field_rule(rule, rules, lists, r) ? 0 : RULE_BIT(rule);
    }
    return failures | (unknown ? UNCHECKED : 0);
}

#endif
