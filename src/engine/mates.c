/* --pairs. Where mates may lie anywhere, the records are judged once to leave notes, and again when
 * the notes have been joined. Where they are adjacent, each batch is made to end between templates
 * and is joined by itself. */
#include <inttypes.h>

#include "engine/store.h"

static bool header_says(sam_hdr_t *header, const char *field, const char *value)
{
    kstring_t found = KS_INITIALIZE;
    bool says = sam_hdr_find_tag_hd(header, field, &found) == 0 && strcmp(found.s, value) == 0;
    ks_free(&found);
    return says;
}

bool said_to_be_grouped(const struct engine *engine)
{
    const struct plan *plan = engine->plan;
    sam_hdr_t *header = source_header(engine->source);
    /* Several inputs may each hold one mate. */
    return plan->grouped ||
           (plan->input.n_more_paths == 0 &&
            (header_says(header, "SO", "queryname") || header_says(header, "GO", "query")));
}

int find_whether_adjacent(struct engine *engine, struct error *error)
{
    const struct plan *plan = engine->plan;
    sam_hdr_t *header = source_header(engine->source);
    if (plan->recipe.pairs == PAIRS_EACH)
        return 0;
    if (header_says(header, "SO", "coordinate"))
        return plan->grouped
                   ? fail(error,
                          "%s: it is sorted by coordinate, so --grouped would part its mates",
                          source_name(engine->source))
                   : 0;
    engine->mates_adjacent = said_to_be_grouped(engine);
    return 0;
}

static int note_step(void *slot, struct error *error)
{
    return note_records(slot, PASS_note_verdict, error);
}

static int join_mates_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    use_marks(slot, &slot->engine->mate_marks);
    device_run(&slot->device, PASS_judge_template, &slot->work, slot->n_dealt);
    return device_wait(&slot->device, error);
}

int cross_pair_barrier(struct engine *engine, struct route *route, struct error *error)
{
    if (collect_notes(engine, route, "pairs", note_step, 1, &engine->mate_marks, error))
        return -1;
    add_step(route, "pairs", join_mates_step, ON_DEVICE);
    if (use_up_notes(engine, route, error))
        return -1;
    route_from_replay(engine, route);
    return 0;
}

/* The records go after the batch's bytes, and before its offsets. */
static int prepend_held_back(struct slot *slot, struct error *error)
{
    struct device *device = &slot->device;
    struct batch *batch = &slot->work.batch;
    kstring_t *held = &slot->engine->held_back;
    uint32_t size = (uint32_t)held->l;
    uint32_t count = walk_records((uint8_t *)held->s, size, 0, size, NULL).n_records;
    uint32_t *firsts = malloc((count + 1) * sizeof *firsts);
    if (!firsts)
        return fail_memory(error);
    walk_records((uint8_t *)held->s, size, 0, size, firsts);
    for (uint32_t i = 0; i < count; i++)
        firsts[i] += slot->input_size;
    batch->bytes = buffer_grow(device, &slot->plain, slot->input_size + size, slot->input_size);
    device_copy(device, batch->bytes + slot->input_size, held->s, size);
    size_t column = batch->count * sizeof *firsts;
    uint32_t *others = buffer_reserve(device, &slot->places, column);
    device_copy(device, others, batch->offsets, column);
    batch->offsets = buffer_grow(device, &slot->offsets, column + count * sizeof *firsts, 0);
    device_copy(device, batch->offsets, firsts, count * sizeof *firsts);
    device_copy(device, batch->offsets + count, others, column);
    batch->count += count;
    slot->input_size += size;
    slot->first_record -= count;
    held->l = 0;
    int status = device_wait(device, error);
    free(firsts);
    return status;
}

int regroup_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    kstring_t *held = &slot->engine->held_back;
    uint64_t total;
    if (held->l && prepend_held_back(slot, error))
        return -1;
    if (slot->last || slot->chunk.ends_file)
        return 0;
    work->holding.room = NULL;
    if (place_items(slot, PASS_hold_back_last_template, 1, &total, error))
        return -1;
    work->holding.room = buffer_reserve(device, &slot->arena, place_offset(total));
    if (place_offset(total) > MOST_HELD_BACK)
        return fail(error,
                    "%s: record %" PRIu64 ": over %d MB of records in a row share its name, which "
                    "is more than --pairs can join as they go by",
                    source_name(slot->chunk.source),
                    slot->first_record - slot->earlier_records + work->batch.count,
                    MOST_HELD_BACK >> 20);
    if (ks_resize(held, place_offset(total) + BUFFER_PADDING) < 0)
        return fail_memory(error);
    held->l = place_offset(total);
    device_run(device, PASS_hold_back_last_template, work, 1);
    device_copy(device, held->s, work->holding.room, held->l);
    work->batch.count -= (uint32_t)place_number(total);
    return device_wait(device, error);
}

static int join_adjacent_mates(struct slot *slot, struct error *error)
{
    struct work *work = &slot->work;
    uint32_t count = work->batch.count;
    work->joining = (struct joining){.adjacent = true};
    work->joining.marks = buffer_cleared(&slot->device, &slot->marks, marks_size(count));
    if (make_items(NULL, slot, PASS_note_verdict, count, NULL, error))
        return -1;
    work->holding = (struct holding){.sorted = work->holding.made, .n_sorted = count};
    device_run(&slot->device, PASS_judge_template, work, count);
    return 0;
}

int mates_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    if (!slot->engine->mates_adjacent)
        use_marks(slot, &slot->engine->mate_marks);
    else if (join_adjacent_mates(slot, error))
        return -1;
    device_run(&slot->device, PASS_apply_mate_mark, &slot->work, slot->work.batch.count);
    return slot->engine->mates_adjacent ? check_orphans(slot, error)
                                        : device_wait(&slot->device, error);
}
