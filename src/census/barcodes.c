/* Barcodes by cycle. Their tables take their shapes from the first barcodes in the input. */
#include "census/counter.h"

size_t barcode_table_size(struct barcode_shape shape)
{
    return (size_t)shape.length * BARCODE_COLUMNS * sizeof(uint64_t);
}

int settle_barcodes(struct counter *counter, struct error *error)
{
    struct barcode_shape *shapes = counter->census->work.barcode_shapes,
                         *own = counter->work.census.barcode_shapes;
    const struct census_status *status = &counter->status;
    bool stale = false;
    if (!status->has_barcodes)
        return 0;
    pthread_mutex_lock(&counter->census->lock);
    for (int i = 0; i < N_BARCODE_TAGS; i++) {
        if (!shapes[i].length && status->barcode_lengths[i])
            shapes[i].length = (uint32_t)~status->barcode_lengths[i];
        stale |= own[i].length != shapes[i].length;
        own[i].length = shapes[i].length;
    }
    pthread_mutex_unlock(&counter->census->lock);
    /* Barcodes that are too long must not set a separator, and the survey did not know which. */
    if (stale) {
        counter->work.census.status =
            buffer_cleared(counter->device, &counter->status_buffer, sizeof *status);
        device_run(counter->device, PASS_survey_barcodes, &counter->work,
                   counter->work.batch.count);
        if (fetch_census_status(counter, error))
            return -1;
        counter->status.has_barcodes = true;
    }
    pthread_mutex_lock(&counter->census->lock);
    for (int i = 0; i < N_BARCODE_TAGS; i++) {
        if (shapes[i].separator < 0 && status->barcode_separators[i])
            shapes[i].separator = (int32_t)~status->barcode_separators[i];
        own[i] = shapes[i];
    }
    pthread_mutex_unlock(&counter->census->lock);
    return 0;
}

void count_batch_barcodes(struct counter *counter)
{
    struct census_work *work = &counter->work.census;
    if (!counter->status.has_barcodes)
        return;
    for (int i = 0; i < N_BARCODE_TAGS; i++)
        if (work->barcode_shapes[i].length && !work->barcodes[i])
            work->barcodes[i] = buffer_cleared(counter->device, &counter->barcodes[i],
                                               barcode_table_size(work->barcode_shapes[i]));
    device_run(counter->device, PASS_count_barcodes, &counter->work, counter->work.batch.count);
}
