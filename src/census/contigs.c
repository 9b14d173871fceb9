#include "census/contigs.h"

static void flush_entry(struct contig_cache *cache, uint32_t entry)
{
    struct contig_totals *own = &cache->totals[entry], *shared = &cache->shared[cache->ids[entry]];
    pthread_mutex_lock(cache->lock);
    shared->mapped += own->mapped;
    shared->unmapped += own->unmapped;
    keep_largest(&shared->before_first, own->before_first);
    keep_largest(&shared->through_last, own->through_last);
    shared->selected += own->selected;
    shared->piled += own->piled;
    shared->mapq_sum += own->mapq_sum;
    shared->quality_sum += own->quality_sum;
    shared->n_qualities += own->n_qualities;
    shared->covered += own->covered;
    shared->depth_sum += own->depth_sum;
    pthread_mutex_unlock(cache->lock);
    *own = (struct contig_totals){0};
}

struct contig_totals *cached_contig(struct contig_cache *cache, int32_t contig)
{
    uint32_t entry = (uint32_t)contig % CACHED_CONTIGS;
    if (cache->ids[entry] != contig)
        flush_entry(cache, entry);
    cache->ids[entry] = contig;
    return &cache->totals[entry];
}

void flush_contigs(struct contig_cache *cache)
{
    for (uint32_t entry = 0; entry < CACHED_CONTIGS; entry++)
        flush_entry(cache, entry);
}

void count_contigs(struct contig_cache *cache, const struct placed_batch *batch,
                   uint64_t first_record, bool qualities)
{
    for (uint32_t i = 0; i < batch->count;) {
        int32_t contig = batch->placements[i].contig;
        struct contig_totals *cached = cached_contig(cache, contig), totals = *cached;
        keep_largest(&totals.before_first, ~(first_record + i));
        for (; i < batch->count && batch->placements[i].contig == contig; i++) {
            const struct placement *record = &batch->placements[i];
            bool unmapped = record->uses & USE_UNMAPPED, selected = record->uses & USE_COVERAGE;
            totals.mapped += !unmapped;
            totals.unmapped += unmapped;
            totals.selected += selected;
            totals.piled += !!(record->uses & USE_PILEUP);
            totals.mapq_sum += selected ? record->mapq : 0;
            totals.quality_sum += qualities ? record->quality_sum : 0;
            totals.n_qualities += qualities ? record->n_qualities : 0;
        }
        keep_largest(&totals.through_last, first_record + i);
        *cached = totals;
    }
}

bool contig_is_unbroken(const struct contig_totals *totals)
{
    uint64_t count = totals->mapped + totals->unmapped;
    return totals->through_last == 0 || totals->through_last - ~totals->before_first == count;
}
