/* The steps that check, measure and judge a batch's records. */
#include "engine/engine.h"

int check_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    work->status = buffer_cleared(device, &slot->status_buffer, sizeof(struct status));
    work->verdicts = buffer_reserve(device, &slot->verdicts, work->batch.count);
    work->failures = buffer_reserve(device, &slot->failures, work->batch.count * sizeof(uint32_t));
    work->wanted = buffer_reserve(device, &slot->wanted,
                                  reference_n_pieces(slot->engine->reference) * sizeof(uint32_t));
    device_run(device, PASS_check_record, work, work->batch.count);
    return fetch_status(slot, error) ? -1 : provide_bases(slot, error);
}

/* The batch and its verdicts, which are in host memory after a wait. */
static struct batch fetch_judged(struct slot *slot, const uint8_t **verdicts)
{
    struct device *device = &slot->device;
    uint32_t count = slot->work.batch.count;
    *verdicts = buffer_fetch(device, &slot->verdicts, count);
    return (struct batch){buffer_fetch(device, &slot->plain, slot->input_size),
                          buffer_fetch(device, &slot->offsets, count * sizeof(uint32_t)), count};
}

int expression_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    const uint8_t *verdicts;
    struct batch batch = fetch_judged(slot, &verdicts);
    uint8_t *holds = buffer_stage(device, &slot->expression_holds, batch.count);
    if (device_wait(device, error) ||
        expression_judge(slot->engine->expression, &batch,
                         work->recipe.edits.gives_reasons ? NULL : verdicts, holds, error))
        return -1;
    work->expression_holds = buffer_send(device, &slot->expression_holds, batch.count);
    device_run(device, PASS_collect_expression_verdict, work, batch.count);
    return device_wait(device, error);
}

int count_errors_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct work *work = &slot->work;
    work->measures =
        buffer_reserve(&slot->device, &slot->measures, work->batch.count * sizeof *work->measures);
    device_run(&slot->device, PASS_count_record_errors, work, work->batch.count);
    return fetch_status(slot, error);
}

int make_pairs(struct slot *slot, size_t most, enum pass propose, enum pass fill,
               struct error *error)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    work->status = buffer_cleared(device, &slot->status_buffer, sizeof(struct status));
    work->pairs.pairs = buffer_reserve(device, &slot->pairs, most * sizeof(struct pair));
    device_run(device, propose, work, work->batch.count);
    if (fetch_status(slot, error))
        return -1;
    work->pairs.count = (uint32_t)slot->status.n_pairs;
    work->pairs.arena = buffer_reserve(device, &slot->arena, slot->status.arena_size);
    device_run(device, fill, work, work->pairs.count);
    return 0;
}

int snake_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    if (make_pairs(slot, slot->work.batch.count, PASS_propose_edit_pair, PASS_fill_edit_pair,
                   error))
        return -1;
    device_run(device, PASS_pack_edit_pair, &slot->work, slot->work.pairs.count);
    device->backend->snake(device->queue, &slot->work.pairs);
    device->backend->confirm_edits(device->queue, &slot->work.pairs);
    device_run(device, PASS_collect_edit_verdict, &slot->work, slot->work.pairs.count);
    return device_wait(device, error);
}

int rescore_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    if (make_pairs(slot, slot->work.batch.count, PASS_propose_score_pair, PASS_fill_score_pair,
                   error))
        return -1;
    (slot->work.recipe.traceback ? device->backend->trace : device->backend->score)(
        device->queue, &slot->work.pairs, &slot->work.recipe.scoring);
    device_run(device, PASS_collect_score, &slot->work, slot->work.pairs.count);
    return device_wait(device, error);
}

int describe_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    uint32_t count = slot->work.batch.count;
    struct judged_batch judged = {.header = source_header(slot->engine->source),
                                  .of_fastq = source_fastq(slot->engine->source)};
    judged.screen = &slot->engine->screen;
    judged.hits = slot->hits;
    judged.batch = fetch_judged(slot, &judged.verdicts);
    judged.measures = buffer_fetch(device, &slot->measures, count * sizeof(struct measure));
    return device_wait(device, error)
               ? -1
               : format_per_read(&judged, slot->engine->team, &slot->rows, error);
}

int list_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return output_write_parts(slot->engine->per_read, &slot->rows, error);
}
