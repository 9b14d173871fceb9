/* The passes that count records for the reports. The back end's scan_reads comes between the last
 * two. */
#ifndef BAMSIFT_STAGE_CENSUS_H
#define BAMSIFT_STAGE_CENSUS_H

#include "stage/census_depth.h"
#include "stage/census_metrics.h"

SHARED void classify_record(const struct work *work, uint32_t index)
{
    count_one(
        &work->census.classes[record_class(work->batch.bytes + work->batch.offsets[index], 5)]);
}

SHARED void profile_record(const struct work *work, uint32_t index)
{
    const struct census_work *census = &work->census;
    struct record r = batch_record(&work->batch, index);
    struct record_facts facts;
    /* The next record, if it is a short read's. */
    for (uint32_t ahead = 64; ahead <= 384; ahead += 64)
        prefetch(r.end + ahead);
    uint32_t uses = r.flag & BAM_FUNMAP ? USE_UNMAPPED : 0;
    facts.totals = cigar_totals(&r);
    facts.group = 0;
    facts.equals_reference = false;
    if (census->stats) {
        facts.tags = find_census_tags(&r);
        int32_t group = facts.tags.group ? name_set_find(&census->groups, facts.tags.group,
                                                         facts.tags.group_length)
                                         : NOT_IN_SET;
        facts.group = group == NOT_IN_SET ? census->n_groups : (uint32_t)group;
        if (census->metrics)
            count_for_metrics(work, &r, &facts);
        uses |= count_for_stats(work, &r, &facts);
    }
    if (census->wants_coverage)
        uses |= coverage_uses(&census->coverage_rules, &r, &facts.totals);
    if (uses & USE_BARCODES)
        keep_largest(&census->status->has_barcodes, 1);

    struct scanned_read *read = &census->reads[index];
    read->bases = (uint32_t)(r.bases - work->batch.bytes);
    read->length = r.length;
    read->group = facts.group;
    read->uses = (uint8_t)uses;
    read->fragment = (uint8_t)record_fragment(&r);
    read->reverse = !!(r.flag & BAM_FREVERSE);
    census->placements[index].first_interval =
        (uint32_t)claim(&census->status->n_intervals, write_intervals(work, &r, read, NULL).count);
}

SHARED void place_record(const struct work *work, uint32_t index)
{
    const struct census_work *census = &work->census;
    const struct scanned_read *read = &census->reads[index];
    struct record r = batch_record(&work->batch, index);
    uint32_t first = census->placements[index].first_interval;
    bool scanned = read->uses & USE_CYCLES;
    if (scanned)
        count_gc(census->stats, read);
    if (scanned && census->metrics)
        count_read_sums(&census->metrics[read->group], &r, &read->sums);
    struct interval_writer out = write_intervals(work, &r, read, census->intervals + first);
    struct placement placement = {r.contig,
                                  r.position,
                                  first,
                                  out.count,
                                  scanned ? read->sums.gc : 0,
                                  scanned ? r.length : 0,
                                  out.quality_sum,
                                  out.n_qualities,
                                  (uint8_t)r.mapq,
                                  read->uses};
    census->placements[index] = placement;
    if (census->mate_keys)
        census->mate_keys[index] = read->uses & USE_PILEUP ? mate_key(&r, out.end) : 0;
}

#endif
