/* A mapped record's indels and mismatches by cycle, placed as samtools stats places them. */
#ifndef BAMSIFT_STAGE_CYCLE_EVENTS_H
#define BAMSIFT_STAGE_CYCLE_EVENTS_H

#include "stage/tally.h"

typedef void cycle_counter(void *table, uint32_t row, uint64_t cycle);

SHARED uint32_t record_fragment(const struct record *r)
{
    uint32_t ends = r->flag & BAM_FPAIRED ? r->flag & (BAM_FREAD1 | BAM_FREAD2) : BAM_FREAD1;
    return ends == BAM_FREAD1   ? FIRST_FRAGMENT
           : ends == BAM_FREAD2 ? LAST_FRAGMENT
                                : OTHER_FRAGMENT;
}

/* The cycle of an insertion's first base, or the one before a deletion. Negative for any other
 * operation, and for a deletion that nothing comes before. */
SHARED int64_t indel_cycle(const struct record *r, const struct cigar_walk *walk)
{
    bool reverse = r->flag & BAM_FREVERSE;
    if (walk->length && walk->op == BAM_CINS)
        return reverse ? r->length - walk->base - walk->length : walk->base;
    if (walk->length && walk->op == BAM_CDEL)
        return (reverse ? r->length - walk->base : walk->base) - 1;
    return -1;
}

SHARED uint32_t indel_row(const struct record *r, const struct cigar_walk *walk)
{
    return (walk->op == BAM_CINS ? ROW_INSERTIONS : ROW_DELETIONS) + record_fragment(r);
}

/* Here cycles include hard clips. An N in the read is counted apart, and an ambiguous reference
 * base is no mismatch. samtools does not move along the reference for an intron. */
SHARED void count_mismatch_cycles(const struct record *r, const struct genome *genome,
                                  uint64_t unclipped_length, cycle_counter *count, void *table)
{
    const struct contig *contig = &genome->contigs[r->contig];
    uint64_t hard_clipped = 0;
    int64_t skipped = 0;
    for (struct cigar_walk op = cigar_begin(r); cigar_next(&op);) {
        hard_clipped += op.op == BAM_CHARD_CLIP ? op.length : 0;
        skipped += op.op == BAM_CREF_SKIP ? op.length : 0;
        if (!op_aligns(op.op))
            continue;
        struct mismatch_walk walk =
            mismatches_begin(r->bases, op.base, genome, contig, op.position - skipped, op.length);
        while (mismatches_next(&walk)) {
            uint64_t at = walk.read_start + walk.offset, cycle = hard_clipped + at;
            bool unknown = base_at(r->bases, at) == BASE_N;
            if (unknown ||
                base_is_definite(base_at(genome->bases, walk.genome_start + walk.offset)))
                count(table, ROW_MISMATCHES + (unknown ? 0 : (uint8_t)(r->qualities[at] + 1)),
                      r->flag & BAM_FREVERSE ? unclipped_length - 1 - cycle : cycle);
        }
    }
}

#endif
