/* The steps that check, measure and judge a batch's records. */
#include "engine/engine.h"

int check_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    work->status = buffer_cleared(device, &slot->status_buffer, sizeof(struct status));
    work->verdicts = buffer_reserve(device, &slot->verdicts, work->batch.count);
    work->failures = buffer_reserve(device, &slot->failures, work->batch.count * sizeof(rule_set));
    work->wanted = buffer_reserve(device, &slot->wanted,
                                  reference_n_pieces(slot->engine->reference) * sizeof(uint32_t));
    device_run(device, PASS_check_record, work, work->batch.count);
    return fetch_status(slot, error) ? -1 : provide_bases(slot, error);
}

struct batch fetch_input(struct slot *slot)
{
    struct device *device = &slot->device;
    uint32_t count = slot->work.batch.count;
    return (struct batch){buffer_fetch(device, &slot->plain, slot->input_size),
                          buffer_fetch(device, &slot->offsets, count * sizeof(uint32_t)), count};
}

int expression_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    struct batch batch = fetch_input(slot);
    const uint8_t *verdicts = buffer_fetch(device, &slot->verdicts, batch.count);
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

/* One for each enum conversion. */
enum { N_ROUNDS = 3 };

static int make_pairs_in_rounds(struct slot *slot, size_t most, enum pass propose, enum pass fill,
                                struct pair_set rounds[N_ROUNDS], struct error *error)
{
    static const enum conversion conversions[N_ROUNDS] = {NO_CONVERSION, C_TO_T, G_TO_A};
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    struct pair_set *all = &work->pairs;
    work->status = buffer_cleared(device, &slot->status_buffer, sizeof(struct status));
    all->pairs = buffer_reserve(device, &slot->pairs, most * sizeof(struct pair));
    all->count = 0;
    for (int i = 0; i < N_ROUNDS; i++) {
        all->conversion = work->recipe.scoring.conversion = conversions[i];
        if (i == 0 || slot->status.any_converted) {
            device_run(device, propose, work, work->batch.count);
            if (fetch_status(slot, error))
                return -1;
        }
        rounds[i] = *all;
        rounds[i].pairs += all->count;
        rounds[i].count = (uint32_t)slot->status.n_pairs - all->count;
        all->count += rounds[i].count;
    }
    all->conversion = work->recipe.scoring.conversion = NO_CONVERSION;
    all->arena = buffer_reserve(device, &slot->arena, slot->status.arena_size);
    for (int i = 0; i < N_ROUNDS; i++)
        rounds[i].arena = all->arena;
    device_run(device, fill, work, all->count);
    return 0;
}

int make_pairs(struct slot *slot, size_t most, enum pass propose, enum pass fill,
               struct error *error)
{
    struct pair_set rounds[N_ROUNDS];
    return make_pairs_in_rounds(slot, most, propose, fill, rounds, error);
}

int snake_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct pair_set rounds[N_ROUNDS];
    if (make_pairs_in_rounds(slot, slot->work.batch.count, PASS_propose_edit_pair,
                             PASS_fill_edit_pair, rounds, error))
        return -1;
    device_run(device, PASS_pack_edit_pair, &slot->work, slot->work.pairs.count);
    for (int i = 0; i < N_ROUNDS; i++) {
        if (rounds[i].count == 0)
            continue;
        device->backend->snake(device->queue, &rounds[i]);
        device->backend->confirm_edits(device->queue, &rounds[i]);
    }
    device_run(device, PASS_collect_edit_verdict, &slot->work, slot->work.pairs.count);
    return device_wait(device, error);
}

int rescore_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct pair_set rounds[N_ROUNDS];
    if (make_pairs_in_rounds(slot, slot->work.batch.count, PASS_propose_score_pair,
                             PASS_fill_score_pair, rounds, error))
        return -1;
    for (int i = 0; i < N_ROUNDS; i++) {
        struct scoring scoring = slot->work.recipe.scoring;
        scoring.conversion = rounds[i].conversion;
        if (rounds[i].count)
            (slot->work.recipe.traceback ? device->backend->trace : device->backend->score)(
                device->queue, &rounds[i], &scoring);
    }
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
    judged.batch = fetch_input(slot);
    judged.verdicts = buffer_fetch(device, &slot->verdicts, count);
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
