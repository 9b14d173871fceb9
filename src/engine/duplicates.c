/* --mark-duplicates. Each record leaves a note. The notes are joined by
 * name, and then judged by place, and the records get their flags as they are replayed. */
#include "engine/store.h"

/* Only the records' soundness: the rules come later, and need the new flags. */
static int validate_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    slot->work.recipe = (struct recipe){.reads_tags = true};
    int status = check_step(slot, error);
    slot->work.recipe = slot->engine->recipe;
    return status;
}

static int note_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    struct joining *joining = &slot->work.joining;
    joining->groups = engine->libraries.groups;
    joining->groups.words = engine->group_names.data;
    joining->library_of_group = engine->library_numbers.data;
    joining->seeks_barcode = engine->recipe.duplicates.barcode_tag && !engine->barcode_seen;
    if (note_records(slot, PASS_note_ends, error) ||
        (joining->seeks_barcode && fetch_status(slot, error)))
        return -1;
    if (slot->status.any_barcode)
        engine->barcode_seen = true;
    return 0;
}

/* A batch makes the places of every template that begins in it, and can number only 2^24. So its
 * last template must not reach too far. */
static int check_last_template(struct slot *slot, struct error *error)
{
    enum { MOST_OF_ONE_NAME = 4000000 };
    const struct holding *holding = &slot->work.holding;
    uint64_t end = holding->first + slot->n_dealt, last_key, far_key;
    if (end + MOST_OF_ONE_NAME > holding->n_sorted)
        return 0;
    const uint64_t *last = holding->sorted.keys + end - 1;
    device_copy(&slot->device, &last_key, last, sizeof last_key);
    device_copy(&slot->device, &far_key, last + MOST_OF_ONE_NAME, sizeof far_key);
    if (device_wait(&slot->device, error))
        return -1;
    if (last_key != far_key)
        return 0;
    return fail(error, "%s: more records share one name than --mark-duplicates' limit of %d",
                source_name(slot->engine->source), MOST_OF_ONE_NAME);
}

static int note_places_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    if (check_last_template(slot, error))
        return -1;
    return make_items(&slot->route->into[0]->heap, slot, PASS_note_places, slot->n_dealt, NULL,
                      error);
}

static int judge_places_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct engine *engine = slot->engine;
    struct libraries *libraries = &engine->libraries;
    size_t size = libraries->count * sizeof *libraries->counts;
    use_marks(slot, &engine->duplicate_marks);
    slot->work.joining.libraries = buffer_cleared(&slot->device, &slot->library_counts, size);
    device_run(&slot->device, PASS_judge_place, &slot->work, slot->n_dealt);
    const void *counts = buffer_fetch(&slot->device, &slot->library_counts, size);
    if (device_wait(&slot->device, error))
        return -1;
    pthread_mutex_lock(&engine->lock);
    add_counters(libraries->counts, counts, size);
    pthread_mutex_unlock(&engine->lock);
    return 0;
}

static int share_libraries(struct engine *engine, struct error *error)
{
    struct device *device = &engine->device;
    struct libraries *libraries = &engine->libraries;
    if (libraries_read(libraries, source_header(engine->source), error))
        return -1;
    size_t size = (libraries->n_groups + 1) * sizeof *libraries->of_group;
    device_copy(device, buffer_reserve(device, &engine->library_numbers, size), libraries->of_group,
                size);
    size = libraries->groups.size;
    device_copy(device, buffer_reserve(device, &engine->group_names, size), libraries->groups.words,
                size);
    return device_wait(device, error);
}

/* Without the tag, reads of different molecules would be marked as copies. */
static int check_barcode_seen(const struct engine *engine, struct error *error)
{
    uint32_t tag = engine->recipe.duplicates.barcode_tag;
    uint64_t examined = 0;
    for (uint32_t i = 0; i < engine->libraries.count; i++)
        examined += engine->libraries.counts[i].pairs + engine->libraries.counts[i].singles;
    if (!tag || engine->barcode_seen || examined == 0)
        return 0;
    return fail(error, "%s: no mapped read has the tag %c%c that --barcode-tag names",
                source_name(engine->source), tag & 0xff, tag >> 8);
}

int cross_duplicate_barrier(struct engine *engine, struct route *route, struct error *error)
{
    add_step(route, "check records", validate_step, ON_DEVICE);
    if (share_libraries(engine, error) ||
        collect_notes(engine, route, "duplicates", note_step, 2, &engine->duplicate_marks, error))
        return -1;
    struct store *by_place = route->into[0] = store_new(engine, KEYED_NOTES, 1);
    if (!by_place)
        return fail_memory(error);
    add_step(route, "duplicates", note_places_step, ON_DEVICE);
    if (use_up_notes(engine, route, error))
        return -1;

    route_from_store(route, by_place, "duplicates");
    add_step(route, "duplicates", judge_places_step, ON_DEVICE);
    if (use_up_notes(engine, route, error) || check_barcode_seen(engine, error))
        return -1;
    route_from_replay(engine, route);
    return 0;
}
