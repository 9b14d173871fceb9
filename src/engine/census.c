/* The steps that count records for the reports. */
#include "census/split.h"
#include "engine/engine.h"

int number_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct survey *survey = &slot->engine->surveys[SIDE_OUTPUT];
    (void)error;
    slot->first_written = survey->n_records;
    survey->n_records += slot->work.batch.count;
    return 0;
}

static int count_side(struct slot *slot, enum side side, const struct counted_batch *batch,
                      struct error *error)
{
    struct engine *engine = slot->engine;
    if (!slot->counters[side]) {
        pthread_mutex_lock(&engine->lock);
        slot->counters[side] =
            census_counter(engine->surveys[side].census, &slot->work, &slot->device);
        pthread_mutex_unlock(&engine->lock);
    }
    slot->counter = slot->counters[side];
    return slot->counter ? census_count(slot->counter, batch, error) : fail_memory(error);
}

int count_input_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return count_side(
        slot, SIDE_INPUT,
        &(struct counted_batch){slot->work.batch, slot->input_size, slot->first_record}, error);
}

int count_output_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return count_side(
        slot, SIDE_OUTPUT,
        &(struct counted_batch){slot->work.batch, slot->output_size, slot->first_written}, error);
}

int overlaps_step(void *slot, struct error *error)
{
    return census_overlaps(((struct slot *)slot)->counter, error);
}

int place_step(void *slot, struct error *error)
{
    return census_place(((struct slot *)slot)->counter, error);
}

int join_step(void *slot, struct error *error)
{
    return census_join(((struct slot *)slot)->counter, error);
}

int sweep_step(void *slot, struct error *error)
{
    return census_sweep(((struct slot *)slot)->counter, error);
}

int count_split_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct counted_batch batch = {fetch_input(slot), slot->input_size, slot->first_record};
    return device_wait(&slot->device, error)
               ? -1
               : split_count(slot->engine->surveys[SIDE_INPUT].split, &batch, error);
}
