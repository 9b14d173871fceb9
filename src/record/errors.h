/* Error counts of one aligned record, from its CIGAR and the best source of mismatches. */
#ifndef BAMSIFT_RECORD_ERRORS_H
#define BAMSIFT_RECORD_ERRORS_H

#include "record/cigar.h"
#include "record/conversions.h"
#include "record/mismatches.h"

/* In order of preference. */
enum mismatch_source { FROM_REFERENCE, FROM_MD, FROM_NM, FROM_CIGAR, FROM_NOWHERE };

#define MISMATCH_SOURCE_NAMES            \
    {                                    \
        "reference", "md", "nm", "cigar" \
    }

struct counting {
    uint32_t sources; /* a bit for each enum mismatch_source that may be used */
    bool ignore_hard_clips, count_conversions;
};

struct cigar_totals {
    uint64_t m, equal, unequal, inserted, deleted, skipped, soft_clipped, hard_clipped;
    uint64_t gaps;
    int64_t end;
    /* Clips at each end. */
    uint64_t soft_before, soft_after, hard_before, hard_after;
};

SHARED struct cigar_totals cigar_totals(const struct record *r)
{
    struct cigar_totals t;
    memset(&t, 0, sizeof t);
    uint32_t previous = BAM_CMATCH;
    bool begun = false;
    struct cigar_walk walk = cigar_begin(r);
    while (cigar_next(&walk)) {
        uint32_t op = walk.op, length = walk.length;
        if (op == BAM_CSOFT_CLIP) {
            t.soft_clipped += length;
            t.soft_before += begun ? 0 : length;
            t.soft_after += begun ? length : 0;
        } else if (op == BAM_CHARD_CLIP) {
            t.hard_clipped += length;
            t.hard_before += begun ? 0 : length;
            t.hard_after += begun ? length : 0;
        } else if (op == BAM_CREF_SKIP) {
            t.skipped += length;
        } else if (length && bam_cigar_type(op)) {
            t.m += op == BAM_CMATCH ? length : 0;
            t.equal += op == BAM_CEQUAL ? length : 0;
            t.unequal += op == BAM_CDIFF ? length : 0;
            t.inserted += op == BAM_CINS ? length : 0;
            t.deleted += op == BAM_CDEL ? length : 0;
            t.gaps += !op_aligns(op) && op != previous;
            t.soft_after = t.hard_after = 0;
            previous = op;
            begun = true;
        }
    }
    t.end = walk.position;
    return t;
}

SHARED uint64_t aligned_bases(const struct cigar_totals *t)
{
    return t->m + t->equal + t->unequal;
}

/* How many of the bases clipped before or after the alignment would lie on the contig. */
SHARED uint64_t clipped_before(const struct record *r, uint64_t bases)
{
    return MIN_OF(bases, (uint64_t)r->position);
}

SHARED uint64_t clipped_after(const struct cigar_totals *t, const struct contig *contig,
                              uint64_t bases)
{
    return (uint64_t)clamp_i64(contig->length - t->end, 0, (int64_t)bases);
}

struct error_counts {
    uint32_t matches, mismatches; /* both 0 if the source is FROM_NOWHERE */
    uint32_t converted;           /* the matches that are bisulfite conversions */
    uint32_t inserted, deleted, gaps, clipped;
    uint32_t source;
};

SHARED bool record_meets_reference(const struct record *r, const struct genome *genome)
{
    return genome->bases && r->length > 0 && record_is_aligned(r) &&
           genome->contigs[r->contig].known > 0;
}

/* Bases beyond the contig's end are neither matches nor mismatches, as in calmd. */
SHARED uint64_t mismatches_from_reference(const struct record *r, const struct genome *genome,
                                          uint64_t *compared)
{
    uint64_t mismatches = 0;
    *compared = 0;
    for (struct cigar_walk op = cigar_begin(r); cigar_next(&op);) {
        if (!op_aligns(op.op))
            continue;
        struct mismatch_walk walk = mismatches_begin(
            r->bases, op.base, genome, &genome->contigs[r->contig], op.position, op.length);
        mismatches += mismatches_count(&walk);
        *compared += walk.length;
    }
    return mismatches;
}

/* Negative if there is no MD, or it does not describe `aligned` bases. */
SHARED int64_t mismatches_from_md(const uint8_t *md, uint64_t aligned)
{
    uint64_t matches = 0, mismatches = 0, number = 0;
    bool deleting = false;
    if (!md)
        return -1;
    for (; *md && number <= aligned; md++) {
        uint32_t digit = (uint32_t)*md - '0', letter = (uint32_t)(*md | 0x20) - 'a';
        if (digit < 10) {
            number = 10 * number + digit;
            deleting = false;
        } else if (*md == '^' || letter < 26) {
            matches += number;
            number = 0;
            deleting = deleting || *md == '^';
            mismatches += !deleting;
        } else {
            return -1;
        }
    }
    return matches + number + mismatches == aligned ? (int64_t)mismatches : -1;
}

/* Negative if there is no NM, or the CIGAR rules it out. */
SHARED int64_t mismatches_from_nm(const uint8_t *tag, const struct cigar_totals *t)
{
    int64_t edits;
    if (!tag_integer(tag, &edits))
        return -1;
    int64_t mismatches = edits - (int64_t)(t->inserted + t->deleted);
    return mismatches <= (int64_t)aligned_bases(t) ? mismatches : -1;
}

SHARED enum conversion forgiven_conversion(const struct record *r, struct counting how)
{
    return how.count_conversions ? NO_CONVERSION : record_conversion(r);
}

SHARED uint64_t conversions_from_reference(const struct record *r, const struct genome *genome,
                                           enum conversion conversion)
{
    const uint64_t from = conversion * LOWEST_BIT_OF_BASES;
    const uint64_t to = converted_base(conversion) * LOWEST_BIT_OF_BASES;
    const struct contig *contig = &genome->contigs[r->contig];
    uint64_t count = 0;
    for (struct cigar_walk op = cigar_begin(r); cigar_next(&op);) {
        uint32_t length = (uint32_t)clamp_i64(contig->known - op.position, 0, op.length);
        for (uint32_t at = 0; op_aligns(op.op) && at < length; at += 16) {
            uint64_t read = sixteen_bases(r->bases, (uint64_t)op.base + at);
            uint64_t under =
                sixteen_bases(genome->bases, contig->start + (uint64_t)op.position + at);
            count += (uint64_t)count_ones(~bases_not_zero((read ^ to) | (under ^ from)) &
                                          first_bases(length - at));
        }
    }
    return count;
}

/* For an MD that mismatches_from_md has accepted. */
SHARED uint64_t conversions_from_md(const struct record *r, const uint8_t *md,
                                    enum conversion conversion)
{
    struct cigar_walk op = cigar_begin(r);
    uint64_t count = 0, number = 0, offset = 0; /* in aligned bases, from the start of `op` */
    bool deleting = false;
    for (; *md && r->length; md++) {
        uint32_t digit = (uint32_t)*md - '0';
        deleting = digit >= 10 && (deleting || *md == '^');
        offset += digit < 10 ? 0 : number;
        number = digit < 10 ? 10 * number + digit : 0;
        if (digit < 10 || deleting)
            continue;
        while (!op_aligns(op.op) || offset >= op.length) {
            offset -= op_aligns(op.op) ? op.length : 0;
            cigar_next(&op);
        }
        count += (*md | 0x20) == (conversion == C_TO_T ? 'c' : 'g') &&
                 base_at(r->bases, (uint64_t)op.base + offset) == converted_base(conversion);
        offset++;
    }
    return count;
}

/* NM and X operations do not say which bases differ, so they are taken as they are. */
SHARED uint64_t count_conversions(const struct record *r, const struct genome *genome,
                                  uint32_t source, enum conversion conversion)
{
    if (conversion && source == FROM_REFERENCE)
        return conversions_from_reference(r, genome, conversion);
    if (conversion && source == FROM_MD)
        return conversions_from_md(r, tag_text(tag_find(r->tags, r->end, TAG_NAME('M', 'D'))),
                                   conversion);
    return 0;
}

/* The clips at each end that would lie on the contig. */
struct clips {
    uint64_t before, after;
};

SHARED struct clips count_clips(const struct record *r, const struct cigar_totals *t,
                                const struct genome *genome, struct counting how)
{
    uint64_t before = t->soft_before + (how.ignore_hard_clips ? 0 : t->hard_before);
    uint64_t after = t->soft_after + (how.ignore_hard_clips ? 0 : t->hard_after);
    struct clips clips = {clipped_before(r, before),
                          clipped_after(t, &genome->contigs[r->contig], after)};
    return clips;
}

SHARED struct error_counts count_errors(const struct record *r, const struct cigar_totals *t,
                                        const struct genome *genome, struct counting how)
{
    uint64_t compared = aligned_bases(t);
    int64_t mismatches = -1;
    uint32_t source = FROM_REFERENCE;
    for (; source < FROM_NOWHERE; source++) {
        if (!(how.sources >> source & 1))
            continue;
        if (source == FROM_REFERENCE && record_meets_reference(r, genome))
            mismatches = (int64_t)mismatches_from_reference(r, genome, &compared);
        else if (source == FROM_MD)
            mismatches = mismatches_from_md(tag_text(tag_find(r->tags, r->end, TAG_NAME('M', 'D'))),
                                            compared);
        else if (source == FROM_NM)
            mismatches = mismatches_from_nm(tag_find(r->tags, r->end, TAG_NAME('N', 'M')), t);
        else if (source == FROM_CIGAR && t->m == 0)
            mismatches = (int64_t)t->unequal;
        if (mismatches >= 0)
            break;
    }
    struct clips clips = count_clips(r, t, genome, how);
    struct error_counts counts;
    counts.converted =
        mismatches > 0 ? (uint32_t)count_conversions(r, genome, source, forgiven_conversion(r, how))
                       : 0;
    mismatches -= counts.converted;
    counts.source = source;
    counts.mismatches = mismatches < 0 ? 0 : saturate_u32((uint64_t)mismatches);
    counts.matches = mismatches < 0 ? 0 : saturate_u32(compared - (uint64_t)mismatches);
    counts.inserted = saturate_u32(t->inserted);
    counts.deleted = saturate_u32(t->deleted);
    counts.gaps = saturate_u32(t->gaps);
    counts.clipped = saturate_u32(clips.before + clips.after);
    return counts;
}

SHARED uint64_t total_errors(const struct error_counts *counts)
{
    return (uint64_t)counts->mismatches + counts->inserted + counts->deleted;
}

/* The denominator of identity, or 0 if identity is unknown. */
SHARED uint64_t alignment_columns(const struct error_counts *counts)
{
    return counts->source == FROM_NOWHERE ? 0 : counts->matches + total_errors(counts);
}

/* The same where each gap counts once. */
SHARED uint64_t gap_compressed_columns(const struct error_counts *counts)
{
    return (uint64_t)counts->matches + counts->mismatches + counts->gaps;
}

SHARED double identity(const struct error_counts *counts)
{
    return (double)counts->matches / (double)alignment_columns(counts);
}

#endif
