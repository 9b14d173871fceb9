/* Going over the input more than once. It is kept in a store, the spool, so that it may be a pipe.
 */
#include "engine/store.h"

static int spool_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return store_records(slot->engine->spool, slot, 0, slot->input_size, error);
}

int add_spool_step(struct engine *engine, struct route *route, struct error *error)
{
    if (engine->spool)
        return 0;
    route->into[1] = engine->spool = store_new(engine, RECORDS_AS_GIVEN, 2);
    add_step(route, "spool", spool_step, ON_DEVICE);
    return engine->spool ? 0 : fail_memory(error);
}

static int replay_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    slot->first_record = engine->n_records;
    slot->earlier_records = 0;
    slot->chunk.source = engine->source;
    slot->chunk.ends_file = slot->last;
    engine->n_records += slot->n_dealt;
    (void)error;
    return 0;
}

static int restore_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    if (gather_items(slot, &slot->plain, &slot->offsets, 0, &slot->input_size, error))
        return -1;
    if (!slot->engine->duplicate_marks.data)
        return 0;
    use_marks(slot, &slot->engine->duplicate_marks);
    device_run(&slot->device, PASS_apply_duplicate_mark, &slot->work, slot->work.batch.count);
    return device_wait(&slot->device, error);
}

void route_from_spool(struct engine *engine, struct route *route)
{
    engine->n_records = 0;
    route_from_store(route, engine->spool, "spool");
    add_step(route, "spool", replay_step, IN_ORDER);
    add_step(route, "spool", restore_step, ON_DEVICE);
}

size_t marks_size(uint64_t n_records)
{
    return (n_records / MARKS_IN_A_WORD + 1) * sizeof(uint32_t);
}

int make_marks(struct engine *engine, struct buffer *marks, struct error *error)
{
    buffer_cleared(&engine->device, marks, marks_size(engine->n_records));
    engine->room.held -= MIN_OF(marks->capacity, engine->room.held / 2);
    return device_wait(&engine->device, error);
}

void use_marks(struct slot *slot, const struct buffer *marks)
{
    slot->work.joining.marks = marks->data;
    slot->work.joining.first_record = slot->first_record;
}

int note_records(struct slot *slot, enum pass pass, struct error *error)
{
    slot->work.joining.first_record = slot->first_record;
    return make_items(&slot->route->into[0]->heap, slot, pass, slot->work.batch.count, NULL, error);
}
