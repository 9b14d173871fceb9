/* Going over the input more than once. It is kept in a store, the spool, unless it is a file that
 * would not fit in memory: reading that again is cheaper than spilling it. */
#include "engine/store.h"

static int spool_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return store_records(slot->engine->spool, slot, 0, slot->input_size, error);
}

static int prepare_replay(struct engine *engine, struct route *route, struct error *error)
{
    /* Records inflate about five times, and may take a third of the room. */
    bool large = engine->input_size > engine->room.held / 15;
    bool replays_already = engine->duplicate_marks.data != NULL;
    if (replays_already || (large && source_can_rewind(engine->source)))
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
    return gather_items(slot, &slot->plain, &slot->offsets, 0, &slot->input_size, error);
}

static int compare_count_step(void *argument, struct error *error)
{
    const struct slot *slot = argument;
    uint64_t count = slot->first_record + slot->work.batch.count,
             before = slot->engine->n_first_time;
    if (count > before || (slot->last && count < before))
        return fail(error, "%s: the file changed while it was being read",
                    source_name(slot->chunk.source));
    return 0;
}

static int mark_duplicates_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    use_marks(slot, &slot->engine->duplicate_marks);
    device_run(&slot->device, PASS_apply_duplicate_mark, &slot->work, slot->work.batch.count);
    return device_wait(&slot->device, error);
}

void route_from_replay(struct engine *engine, struct route *route)
{
    engine->n_first_time = engine->n_records;
    engine->n_records = engine->earlier_records = 0;
    if (engine->spool) {
        route_from_store(route, engine->spool, "spool");
        add_step(route, "spool", replay_step, IN_ORDER);
        add_step(route, "spool", restore_step, ON_DEVICE);
    } else {
        *route = (struct route){0};
        source_rewind(engine->source);
        add_reading_steps(engine, route);
        add_step(route, "read", compare_count_step, ANY_ORDER);
    }
    if (engine->duplicate_marks.data)
        add_step(route, "duplicates", mark_duplicates_step, ON_DEVICE);
}

size_t marks_size(uint64_t n_records)
{
    return (n_records / MARKS_IN_A_WORD + 1) * sizeof(uint32_t);
}

static int make_marks(struct engine *engine, struct buffer *marks, struct error *error)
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

int collect_notes(struct engine *engine, struct route *route, const char *stage,
                  step_function *note_step, int parts, struct buffer *marks, struct error *error)
{
    if (prepare_replay(engine, route, error))
        return -1;
    struct store *notes = route->into[0] = store_new(engine, HASHED_NOTES, parts);
    if (!notes)
        return fail_memory(error);
    add_step(route, stage, note_step, ON_DEVICE);
    if (run_route(engine, route, error) || make_marks(engine, marks, error))
        return -1;
    route_from_store(route, notes, stage);
    return 0;
}

int use_up_notes(struct engine *engine, struct route *route, struct error *error)
{
    if (run_route(engine, route, error))
        return -1;
    store_free(route->from);
    return 0;
}
