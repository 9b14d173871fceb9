/* The bins of stats' GC depth: their reads, and their GC content. */
#include "census/counter.h"
#include "io/composition.h"

enum { BINS_AT_A_TIME = 64 };

/* A record belongs to the bin where it starts. */
int count_gc_bins(struct census *census, const struct placed_batch *placed)
{
    const uint64_t size = census->setting.options->gc_bin;
    int status = 0;
    for (uint32_t i = 0; i < placed->count && status == 0;) {
        const struct placement *first = &placed->placements[i];
        uint64_t bin = (uint32_t)first->position / size, reads = 0, gc = 0, length = 0;
        for (const struct placement *record = first;
             i < placed->count && record->contig == first->contig &&
             (uint32_t)record->position - bin * size < size;
             i++, record++) {
            bool counted = record->uses & USE_STATS_ALIGNMENT;
            reads += counted;
            gc += counted ? record->gc : 0;
            length += counted ? record->length : 0;
        }
        if (reads == 0)
            continue;
        uint64_t key = (uint64_t)first->contig << 32 | bin;
        pthread_mutex_lock(&census->lock);
        status = sparse_add(&census->gc_reads, key, reads) ||
                 sparse_add(&census->gc_bases, key, gc) ||
                 sparse_add(&census->gc_lengths, key, length);
        pthread_mutex_unlock(&census->lock);
    }
    return status;
}

struct gc_bins {
    const struct census *census;
    struct count_list gc, lengths;
};

static int look_up_bins(void *context, size_t share, struct error *error)
{
    const struct gc_bins *job = context;
    const uint64_t size = job->census->setting.options->gc_bin;
    for (size_t i = share * BINS_AT_A_TIME; i < MIN_OF((share + 1) * BINS_AT_A_TIME, job->gc.count);
         i++) {
        uint64_t place = job->gc.items[i].key, start = (place & UINT32_MAX) * size;
        struct span span = {(int32_t)(place >> 32), (uint32_t)start, saturate_u32(start + size)};
        struct composition bases;
        if (count_composition(job->census->setting.reference, span, &bases, error))
            return -1;
        job->gc.items[i].count = bases.gc;
        job->lengths.items[i].count = bases.gc + bases.at;
    }
    return 0;
}

int finish_gc_bins(struct census *census, struct error *error)
{
    if (sparse_finish(census->gc_reads) || sparse_finish(census->gc_bases) ||
        sparse_finish(census->gc_lengths))
        return fail_memory(error);
    size_t count = sparse_range(census->gc_reads, 0, UINT64_MAX).count;
    if (count != sparse_range(census->gc_bases, 0, UINT64_MAX).count ||
        count != sparse_range(census->gc_lengths, 0, UINT64_MAX).count)
        return fail(error, "%s: the shards' counters are damaged", census->setting.input_name);
    if (!reference_genome(census->setting.reference)->bases)
        return 0;
    struct gc_bins job = {census, sparse_range(census->gc_bases, 0, UINT64_MAX),
                          sparse_range(census->gc_lengths, 0, UINT64_MAX)};
    return team_try(census->setting.team, round_up(job.gc.count, BINS_AT_A_TIME) / BINS_AT_A_TIME,
                    look_up_bins, &job, error);
}
