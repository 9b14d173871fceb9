/* The host's steps for a counter's batch. */
#include "census/counter.h"

enum { SMALLEST_SLICE = 8192 };

static int add_slice(struct counter *counter, struct slice **made, struct error *error)
{
    struct census *census = counter->census;
    struct slice *slice = *made = calloc(1, sizeof *slice);
    if (!slice)
        return fail_memory(error);
    slice->contig_cache.shared = census->contigs + 1;
    slice->contig_cache.lock = &census->lock;
    pthread_mutex_lock(&census->lock);
    slice->depth = census->depth ? depth_batch_new(census->depth, &slice->contig_cache) : NULL;
    pthread_mutex_unlock(&census->lock);
    if (census->depth && !slice->depth)
        return fail_memory(error);
    return device_open(&slice->host, census->setting.host, census->setting.team, error);
}

static int meet_mates(void *context, size_t index, struct error *error)
{
    struct slice *slice = ((struct counter *)context)->slices[index];
    return meet_mates_in_batch(&slice->waiting, &slice->placed) ? fail_memory(error) : 0;
}

int cut_slices(struct counter *counter, struct error *error)
{
    const struct placed_batch *whole = &counter->placed;
    size_t count = counter->n_slices =
        (size_t)clamp_i64(whole->count / SMALLEST_SLICE, 1, MOST_SLICES);
    for (size_t i = 0; i < count; i++) {
        if (!counter->slices[i] && add_slice(counter, &counter->slices[i], error))
            return -1;
        struct placed_batch *placed = &counter->slices[i]->placed;
        size_t first = whole->count * i / count;
        placed->count = (uint32_t)(whole->count * (i + 1) / count - first);
        placed->placements = whole->placements + first;
        placed->intervals = whole->intervals;
        placed->mate_keys = whole->mate_keys ? whole->mate_keys + first : NULL;
    }
    return counter->census->segments
               ? team_try(counter->census->setting.team, count, meet_mates, counter, error)
               : 0;
}

void free_slices(struct counter *counter)
{
    for (size_t i = 0; i < MOST_SLICES && counter->slices[i]; i++) {
        struct slice *slice = counter->slices[i];
        device_close(&slice->host);
        waiting_mates_free(slice->waiting);
        free(slice->placed.shared[0].items);
        free(slice->placed.shared[1].items);
        free(slice);
    }
}

int census_overlaps(struct counter *counter, struct error *error)
{
    struct census *census = counter->census;
    if (census->overlaps)
        return remove_overlaps(counter, error) ? -1 : cut_slices(counter, error);
    for (size_t i = 0; i < counter->n_slices; i++)
        if (meet_mates_left_waiting(&census->left_waiting, counter->slices[i]->waiting,
                                    &counter->slices[i]->placed))
            return fail_memory(error);
    return 0;
}

static int place_slice(void *context, size_t index, struct error *error)
{
    const struct counter *counter = context;
    struct census *census = counter->census;
    struct slice *slice = counter->slices[index];
    struct placed_batch *placed = &slice->placed;
    struct order_watch order = {0};
    size_t n_intervals = 0;
    for (const struct placement *record = placed->placements;
         record < placed->placements + placed->count; record++) {
        n_intervals += record->n_intervals;
        if (record->uses & USE_STATS_ALIGNMENT)
            watch_order(&order, record->contig, record->position);
    }
    placed->n_intervals = n_intervals;
    slice->stats_order = order;
    if (census->setting.wanted & (COUNT_CONTIGS | COUNT_COVERAGE))
        count_contigs(&slice->contig_cache, placed,
                      counter->batch.first_record +
                          (uint64_t)(placed->placements - counter->placed.placements),
                      census->work.coverage_rules.min_depth <= 1);
    if (order.begun && !order.broken && count_gc_bins(census, placed))
        return fail_memory(error);
    return slice->depth ? depth_gather(slice->depth, placed, &slice->host, error) : 0;
}

int census_place(struct counter *counter, struct error *error)
{
    const struct census *census = counter->census;
    if (team_try(census->setting.team, counter->n_slices, place_slice, counter, error))
        return -1;
    if (!has_long_cycles(counter))
        return 0;
    for (int i = 0; i < N_FRAGMENTS; i++)
        if (counter->status.longest[i] > MOST_CYCLES)
            return fail(error,
                        "%s: with its hard clips, a read is longer than the limit of %d bases; "
                        "bamsift qc takes it",
                        census->setting.input_name, MOST_CYCLES);
    return count_long_cycles(
        census->long_cycles, &counter->fetched, counter->placed.placements,
        census->work.stats_rules.mismatches ? reference_genome(census->setting.reference) : NULL,
        census->setting.team, error);
}

int census_join(struct counter *counter, struct error *error)
{
    for (size_t i = 0; i < counter->n_slices; i++) {
        const struct slice *slice = counter->slices[i];
        continue_watch(&counter->census->stats_order, &slice->stats_order);
        if (slice->depth && depth_join(slice->depth, error))
            return -1;
    }
    return settle_barcodes(counter, error);
}

static void sweep_slice(void *counter, size_t index)
{
    depth_sweep(((struct counter *)counter)->slices[index]->depth);
}

int census_sweep(struct counter *counter, struct error *error)
{
    count_batch_barcodes(counter);
    if (counter->census->depth)
        team_for(counter->census->setting.team, counter->n_slices, sweep_slice, counter);
    return device_wait(counter->device, error);
}
