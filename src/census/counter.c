/* The first step of a counter's batch: the back end's passes. */
#include "census/counter.h"

static bool places_records(const struct counter *counter)
{
    return counter->census->setting.wanted != COUNT_FLAGS;
}

bool has_long_cycles(const struct counter *counter)
{
    const uint64_t *longest = counter->status.longest;
    return counter->census->long_cycles &&
           MAX_OF(longest[0], MAX_OF(longest[1], longest[2])) > DENSE_CYCLES;
}

static void open_counter(struct counter *counter)
{
    const struct census *census = counter->census;
    struct census_work *work = &counter->work.census;
    struct device *device = counter->device;
    lay_out_tally(work, census->setting.wanted,
                  buffer_cleared(device, &counter->tally, census->tally_size));
    work->groups.words =
        buffer_share(device, &counter->groups, work->groups.words, work->groups.size);
    work->targets.spans = buffer_share(device, &counter->targets, work->targets.spans,
                                       work->targets.count * sizeof(struct span));
    if (work->read_tallies)
        work->adapter_filter = buffer_share(device, &counter->adapter_filter,
                                            census->adapter_filter, sizeof census->adapter_filter);
    work->error_weights = buffer_share(device, &counter->error_weights, census->error_weights,
                                       sizeof census->error_weights);
}

int fetch_census_status(struct counter *counter, struct error *error)
{
    const struct census_status *status =
        buffer_fetch(counter->device, &counter->status_buffer, sizeof *status);
    if (device_wait(counter->device, error))
        return -1;
    counter->status = *status;
    return 0;
}

static int count_rare(struct counter *counter, struct error *error)
{
    struct census *census = counter->census;
    size_t count = counter->status.n_rare;
    const uint64_t *keys = buffer_fetch(counter->device, &counter->rare, count * sizeof *keys);
    int status = device_wait(counter->device, error);
    pthread_mutex_lock(&census->lock);
    for (size_t i = 0; i < count && status == 0; i++)
        status = sparse_add(&census->rare, keys[i], 1) ? fail_memory(error) : 0;
    for (int i = 0; i < N_FRAGMENTS; i++)
        keep_largest(&census->longest[i], counter->status.longest[i]);
    pthread_mutex_unlock(&census->lock);
    return status;
}

static int profile_batch(struct counter *counter, struct error *error)
{
    struct device *device = counter->device;
    struct work *work = &counter->work;
    struct census_work *own = &work->census;
    struct placed_batch *placed = &counter->placed;
    size_t count = placed->count = work->batch.count;
    own->status = buffer_cleared(device, &counter->status_buffer, sizeof *own->status);
    own->reads = buffer_reserve(device, &counter->reads, count * sizeof *own->reads);
    own->placements =
        buffer_reserve(device, &counter->placements_buffer, count * sizeof *own->placements);
    own->rare = buffer_reserve(device, &counter->rare, count * N_RARE_KINDS * sizeof *own->rare);
    device_run(device, PASS_profile_record, work, placed->count);
    if (own->stats)
        device->backend->scan_reads(device->queue, work);
    if (fetch_census_status(counter, error))
        return -1;

    placed->n_intervals = counter->status.n_intervals;
    own->intervals = buffer_reserve(device, &counter->intervals_buffer,
                                    placed->n_intervals * sizeof *own->intervals);
    if (counter->census->segments)
        own->mate_keys = buffer_reserve(device, &counter->mate_keys, count * sizeof(uint64_t));
    device_run(device, PASS_place_record, work, placed->count);
    if (own->mate_keys)
        placed->mate_keys = buffer_fetch(device, &counter->mate_keys, count * sizeof(uint64_t));
    placed->placements =
        buffer_fetch(device, &counter->placements_buffer, count * sizeof *own->placements);
    placed->intervals = buffer_fetch(device, &counter->intervals_buffer,
                                     placed->n_intervals * sizeof *own->intervals);
    if (counter->census->overlaps || has_long_cycles(counter))
        counter->fetched = batch_on_host(device, &work->batch, counter->batch.size,
                                         &counter->records, &counter->offsets);
    if (counter->status.has_barcodes) {
        device_run(device, PASS_survey_barcodes, work, placed->count);
        if (fetch_census_status(counter, error))
            return -1;
    }
    return count_rare(counter, error) ? -1 : cut_slices(counter, error);
}

int census_count(struct counter *counter, const struct counted_batch *batch, struct error *error)
{
    struct work *work = &counter->work;
    if (!counter->tally.listed)
        open_counter(counter);
    counter->batch = *batch;
    work->batch = batch->batch;
    if (work->census.read_tallies)
        device_run(counter->device, PASS_survey_read, work, work->batch.count);
    if (work->census.classes)
        device_run(counter->device, PASS_classify_record, work, work->batch.count);
    return places_records(counter) ? profile_batch(counter, error)
                                   : device_wait(counter->device, error);
}
