/* The counters of our own metrics, and one record's share of them. */
#ifndef BAMSIFT_STAGE_CENSUS_METRICS_H
#define BAMSIFT_STAGE_CENSUS_METRICS_H

#include "stage/census_stats.h"

enum per_read {
    PER_READ_ERRORS,
    PER_READ_MISMATCHES,
    PER_READ_INSERTED,
    PER_READ_DELETED,
    PER_READ_CLIPPED,
    PER_READ_GAIN,
    N_PER_READ
};

/* Expected errors are summed in units of 2^-ERROR_BITS. */
enum { ERROR_BITS = 20 };

/* Our own metrics, for one read group. All but `records` are of primary records. */
struct group_tally {
    uint64_t records, reads, bases, mapped, reverse, duplicates, paired, properly_paired;
    uint64_t mapq_sum, n_with_mapq, n_aligned;
    uint64_t m, equal, unequal, inserted, deleted, skipped, soft_clipped, hard_clipped, clipped,
        gaps;
    uint64_t sources[FROM_NOWHERE + 1];
    uint64_t matches, mismatches, known_inserted, known_deleted, known_gaps; /* given a source */
    uint64_t gc_bases, n_without_qualities, n_qualities, quality_sum, q20, q30, expected_errors;
    uint64_t insert_sum, inserts[INSERT_BINS], lengths[DENSE_CYCLES];
    uint64_t per_read[N_PER_READ][COUNT_BINS];
    uint64_t identities[IDENTITY_BINS], gap_compressed_identities[IDENTITY_BINS];
};

SHARED void count_per_read(struct group_tally *group, enum per_read what, uint64_t value)
{
    count_one(&group->per_read[what][scale_bin(count_scale(), saturate_u32(value))]);
}

SHARED void count_cigar(struct group_tally *group, const struct cigar_totals *t,
                        const struct error_counts *errors)
{
    count_add(&group->n_aligned, 1);
    count_add(&group->m, t->m);
    count_add(&group->equal, t->equal);
    count_add(&group->unequal, t->unequal);
    count_add(&group->inserted, t->inserted);
    count_add(&group->deleted, t->deleted);
    count_add(&group->skipped, t->skipped);
    count_add(&group->soft_clipped, t->soft_clipped);
    count_add(&group->hard_clipped, t->hard_clipped);
    count_add(&group->clipped, errors->clipped);
    count_add(&group->gaps, t->gaps);
    count_one(&group->sources[errors->source]);
    count_per_read(group, PER_READ_INSERTED, errors->inserted);
    count_per_read(group, PER_READ_DELETED, errors->deleted);
    count_per_read(group, PER_READ_CLIPPED, errors->clipped);
}

SHARED void count_known_errors(struct group_tally *group, const struct error_counts *errors)
{
    count_add(&group->matches, errors->matches);
    count_add(&group->mismatches, errors->mismatches);
    count_add(&group->known_inserted, errors->inserted);
    count_add(&group->known_deleted, errors->deleted);
    count_add(&group->known_gaps, errors->gaps);
    count_per_read(group, PER_READ_ERRORS, total_errors(errors));
    count_per_read(group, PER_READ_MISMATCHES, errors->mismatches);
    if (alignment_columns(errors) == 0)
        return;
    count_one(&group->identities[identity_bin(errors->matches, alignment_columns(errors))]);
    count_one(&group->gap_compressed_identities[identity_bin(errors->matches,
                                                             gap_compressed_columns(errors))]);
}

SHARED void count_for_metrics(const struct work *work, const struct record *r,
                              struct record_facts *facts)
{
    const uint32_t proper = BAM_FPAIRED | BAM_FPROPER_PAIR;
    struct group_tally *group = &work->census.metrics[facts->group];
    int64_t gain;
    count_add(&group->records, 1);
    if (!record_is_primary(r))
        return;
    count_add(&group->reads, 1);
    count_add(&group->bases, r->length);
    count_add(&group->duplicates, !!(r->flag & BAM_FDUP));
    count_add(&group->paired, !!(r->flag & BAM_FPAIRED));
    count_add(&group->n_without_qualities, !record_has_qualities(r));
    count_or_list(&work->census, group->lengths, DENSE_CYCLES, RARE_GROUP_LENGTH, facts->group,
                  r->length);
    if (r->flag & BAM_FUNMAP)
        return;
    count_add(&group->mapped, 1);
    count_add(&group->properly_paired, (r->flag & proper) == proper);
    count_add(&group->reverse, !!(r->flag & BAM_FREVERSE));
    if (r->mapq != UINT8_MAX) {
        count_add(&group->mapq_sum, r->mapq);
        count_add(&group->n_with_mapq, 1);
    }
    if ((r->flag & (proper | BAM_FMUNMAP)) == proper && r->insert_size > 0) {
        count_add(&group->insert_sum, (uint64_t)r->insert_size);
        count_one(&group->inserts[scale_bin(insert_scale(), (uint32_t)r->insert_size)]);
    }
    if (!record_is_aligned(r))
        return;
    struct counting how = work->recipe.counting;
    how.count_conversions |= !facts->tags.has_strand; /* saves looking for one again */
    struct error_counts errors = count_errors(r, &facts->totals, &work->genome, how);
    facts->equals_reference =
        errors.source == FROM_REFERENCE && errors.mismatches + errors.converted == 0;
    count_cigar(group, &facts->totals, &errors);
    if (errors.source != FROM_NOWHERE)
        count_known_errors(group, &errors);
    if (tag_integer(facts->tags.gain, &gain) && gain >= 0)
        count_per_read(group, PER_READ_GAIN, (uint64_t)gain);
}

SHARED void count_read_sums(struct group_tally *group, const struct record *r,
                            const struct read_sums *sums)
{
    enum { DROPPED_BITS = 32 - ERROR_BITS };
    count_add(&group->gc_bases, sums->gc);
    if (!record_has_qualities(r))
        return;
    count_add(&group->n_qualities, r->length);
    count_add(&group->quality_sum, sums->qualities);
    count_add(&group->q20, sums->q20);
    count_add(&group->q30, sums->q30);
    count_add(&group->expected_errors, (sums->errors + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS);
}

#endif
