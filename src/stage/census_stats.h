/* One record's share of samtools stats, quirks included. */
#ifndef BAMSIFT_STAGE_CENSUS_STATS_H
#define BAMSIFT_STAGE_CENSUS_STATS_H

#include "stage/census_tags.h"
#include "stage/cycle_events.h"

SHARED void count_dense_cycle(void *stats, uint32_t row, uint64_t cycle)
{
    count_one(&((struct stats_tally *)stats)->cycles[row][MIN_OF(cycle, (uint64_t)DENSE_CYCLES)]);
}

/* What BWA would trim: one base fewer than the best cut, and never to under 34. */
SHARED uint32_t trimmed_bases(const struct record *r, uint32_t quality)
{
    enum { SHORTEST = 34 };
    int64_t sum = 0, best = 0;
    uint32_t trimmed = 0;
    for (uint32_t i = 0; i + SHORTEST < r->length && sum >= 0; i++) {
        sum += (int64_t)quality - r->qualities[r->flag & BAM_FREVERSE ? i : r->length - 1 - i];
        trimmed = sum > best ? i : trimmed;
        best = MAX_OF(best, sum);
    }
    return trimmed;
}

SHARED void count_insert(const struct census_work *census, const struct record *r)
{
    int64_t ahead = (int64_t)r->mate_position - r->position;
    uint32_t size = record_insert_length(r), largest = census->stats_rules.largest_insert;
    bool reverse = r->flag & BAM_FREVERSE;
    uint32_t orientation = reverse == !!(r->flag & BAM_FMREVERSE) ? SAME_STRAND
                           : ahead != 0 && (ahead > 0) == reverse ? OUTWARD
                                                                  : INWARD;
    if (size > 0 || r->contig == r->mate_contig)
        count_or_list(census, census->stats->inserts[orientation], DENSE_INSERTS, RARE_INSERT,
                      orientation, largest ? MIN_OF(size, largest) : size);
}

/* samtools looks at the first target only, moves along it by insertions but not by deletions, and
 * cuts an operation at one end at most. */
SHARED uint64_t bases_on_target(const struct record *r, const struct span *target)
{
    int64_t position = r->position, bases = 0;
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);) {
        int64_t end = position + walk.length;
        if (op_aligns(walk.op)) {
            int64_t inside = position < target->start
                                 ? end - target->start
                                 : MIN_OF(end, (int64_t)target->end) - position;
            bases += MAX_OF(inside, 0);
            position = end;
        } else if (walk.op == BAM_CINS) {
            bases += end >= target->start && end < target->end ? walk.length : 0;
            position = end;
        }
    }
    return (uint64_t)bases;
}

SHARED void count_indels(struct stats_tally *stats, const struct record *r)
{
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);) {
        int64_t cycle = indel_cycle(r, &walk);
        if (cycle < 0)
            continue;
        count_dense_cycle(stats, indel_row(r, &walk), (uint64_t)cycle);
        if (walk.length <= LONGEST_INDEL)
            count_one(&stats->indel_lengths[walk.op == BAM_CDEL][walk.length - 1]);
    }
}

/* What both kinds of report take from a record, worked out once. */
struct record_facts {
    struct census_tags tags;
    struct cigar_totals totals;
    uint32_t group;
    bool equals_reference; /* known to have no mismatches */
};

SHARED void count_stats_alignment(const struct work *work, const struct record *r,
                                  const struct record_facts *facts, const struct span *target)
{
    const struct census_work *census = &work->census;
    const struct cigar_totals *t = &facts->totals;
    struct stats_tally *stats = census->stats;
    int64_t edits;
    if (t->gaps)
        count_indels(stats, r);
    if (record_is_primary(r) && (r->flag & (BAM_FPAIRED | BAM_FMUNMAP)) == BAM_FPAIRED)
        count_insert(census, r);
    if (tag_integer(facts->tags.edits, &edits))
        count_add(&stats->edits, (uint64_t)edits);
    count_add(&stats->cigar_bases,
              target ? bases_on_target(r, target) : aligned_bases(t) + t->inserted);
    if (census->stats_rules.mismatches && (!facts->equals_reference || t->skipped) &&
        record_meets_reference(r, &work->genome))
        count_mismatch_cycles(r, &work->genome, r->length + t->hard_clipped, count_dense_cycle,
                              stats);
}

/* Returns what else the record is to be counted in. */
SHARED uint32_t count_for_stats(const struct work *work, const struct record *r,
                                const struct record_facts *facts)
{
    const struct census_work *census = &work->census;
    const struct stats_rules *rules = &census->stats_rules;
    struct stats_tally *stats = census->stats;
    const struct span *target = NULL;
    if (census->targets.spans &&
        !(target = find_span(&census->targets, r->contig, r->position, record_end_position(r))))
        return 0;
    if (rules->by_group && facts->group == census->n_groups)
        return 0;
    if ((r->flag & rules->required_flags) != rules->required_flags ||
        (r->flag & rules->rejected_flags)) {
        count_one(&stats->n_filtered);
        return 0;
    }
    if (rules->length >= 0 && r->length != (uint32_t)rules->length)
        return 0;
    if (!record_is_primary(r))
        count_one(r->flag & BAM_FSECONDARY ? &stats->n_secondary : &stats->n_supplementary);
    if ((r->flag & BAM_FSECONDARY) || r->length == 0)
        return USE_CHECKSUMS;

    uint32_t uses = USE_CHECKSUMS, fragment = record_fragment(r), kind = record_class(r->start, 1);
    uint32_t unclipped = saturate_u32(r->length + facts->totals.hard_clipped);
    count_one(&stats->reads[kind]);
    count_add(&stats->bases[kind], r->length);
    keep_largest(&census->status->longest[fragment], unclipped);
    if (record_is_primary(r)) {
        uses |=
            USE_CYCLES | (fragment == FIRST_FRAGMENT && facts->tags.has_barcode ? USE_BARCODES : 0);
        count_or_list(census, stats->lengths[fragment], DENSE_CYCLES, RARE_STATS_LENGTH, fragment,
                      unclipped);
        if (!(r->flag & (BAM_FUNMAP | BAM_FQCFAIL | BAM_FDUP)))
            count_one(&stats->mapqs[r->mapq]);
        if (rules->trim_quality)
            count_add(&stats->trimmed_bases, trimmed_bases(r, rules->trim_quality));
    }
    if (r->flag & BAM_FUNMAP)
        return uses;
    count_stats_alignment(work, r, facts, target);
    return uses | (record_is_aligned(r) ? USE_STATS_ALIGNMENT : 0);
}

/* A read is counted in every bin between its share of G and C and the next that it could have. */
SHARED void count_gc(struct stats_tally *stats, const struct scanned_read *read)
{
    uint64_t scaled = (uint64_t)read->sums.gc * (GC_BINS - 1);
    uint64_t end = (scaled + GC_BINS - 1) / read->length;
    count_one(&stats->gc_starts[read->fragment][scaled / read->length]);
    count_one(&stats->gc_ends[read->fragment][MIN_OF(end, (uint64_t)GC_BINS - 1)]);
}

#endif
