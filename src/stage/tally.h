/* The statistics reduction. Each slot counts into a tally of its own; they are added up at the end.
 */
#ifndef BAMSIFT_STAGE_TALLY_H
#define BAMSIFT_STAGE_TALLY_H

#include "stage/work.h"

/* A record's class is its twelve flag bits and two more: all that flagstat looks at. */
enum {
    CLASS_FLAGS = 0xfff,
    CLASS_MATE_ELSEWHERE = 0x1000,
    CLASS_MAPQ_5 = 0x2000,
    N_CLASSES = 0x4000
};

/* Over primary records. */
struct totals {
    uint64_t bases, mapq_sum, n_with_mapq, n_aligned;
    uint64_t m, equal, unequal, inserted, deleted, skipped, soft_clipped, hard_clipped, clipped,
        gaps;
    uint64_t sources[FROM_NOWHERE + 1];
    uint64_t matches, mismatches, errors; /* of the reads that have a source */
};

struct tally {
    uint64_t classes[N_CLASSES];
    struct totals totals;
};

SHARED void classify_record(const struct work *work, uint32_t index)
{
    const uint8_t *start = work->batch.bytes + work->batch.offsets[index];
    bool elsewhere = load_u32(start + AT_CONTIG) != load_u32(start + AT_MATE_CONTIG);
    count_one(&work->tally->classes[(load_u16(start + AT_FLAG) & CLASS_FLAGS) |
                                    (elsewhere ? CLASS_MATE_ELSEWHERE : 0) |
                                    (start[AT_MAPQ] >= 5 ? CLASS_MAPQ_5 : 0)]);
}

SHARED void total_record(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    struct totals *totals = &work->tally->totals;
    if (!record_is_primary(&r))
        return;
    count_add(&totals->bases, r.length);
    if (!(r.flag & BAM_FUNMAP) && r.mapq != UINT8_MAX) {
        count_add(&totals->mapq_sum, r.mapq);
        count_add(&totals->n_with_mapq, 1);
    }
    if (!record_is_aligned(&r))
        return;
    struct cigar_totals t = cigar_totals(&r);
    struct error_counts errors = count_errors(&r, &t, &work->genome, work->recipe.counting);
    count_add(&totals->n_aligned, 1);
    count_add(&totals->m, t.m);
    count_add(&totals->equal, t.equal);
    count_add(&totals->unequal, t.unequal);
    count_add(&totals->inserted, t.inserted);
    count_add(&totals->deleted, t.deleted);
    count_add(&totals->skipped, t.skipped);
    count_add(&totals->soft_clipped, t.soft_clipped);
    count_add(&totals->hard_clipped, t.hard_clipped);
    count_add(&totals->clipped, errors.clipped);
    count_add(&totals->gaps, t.gaps);
    count_one(&totals->sources[errors.source]);
    if (errors.source == FROM_NOWHERE)
        return;
    count_add(&totals->matches, errors.matches);
    count_add(&totals->mismatches, errors.mismatches);
    count_add(&totals->errors, total_errors(&errors));
}

#endif
