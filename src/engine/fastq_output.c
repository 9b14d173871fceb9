/* From an output batch to files of FASTQ, each written by a branch of the slot.
 *
 * Mates that lie side by side are written at once. Other paired reads wait in a store, which brings
 * mates together by sorting them when the input has ended. */
#include "engine/fastq.h"
#include "engine/store.h"

int open_outlets(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct plan *plan = engine->plan;
    const char *paths[N_OUTLETS] = {plan->output.path, plan->second_output, plan->singletons};
    engine->outlets[OUTLET_FIRST] = engine;
    for (int i = OUTLET_SECOND; i < N_OUTLETS; i++) {
        struct sink_options options = plan->output;
        options.path = paths[i];
        if (paths[i] && open_branch_engine(engine, &options, outputs, &engine->outlets[i], error))
            return -1;
        bool piped = paths[i] && !engine->outlets[i]->sink.output->target;
        if (piped && !engine->pipe_writers && !(engine->pipe_writers = team_new(N_OUTLETS)))
            return fail_memory(error);
    }
    return 0;
}

/* With one file a lone read may stand among the pairs, as samtools has it. */
static struct spelling choose_spelling(const struct slot *slot)
{
    const struct engine *engine = slot->engine;
    bool from_text = source_fastq(engine->source), two = engine->outlets[OUTLET_SECOND];
    uint8_t lone = engine->outlets[OUTLET_SINGLETONS] ? OUTLET_SINGLETONS
                   : two                              ? OUTLET_NONE
                                                      : OUTLET_FIRST;
    return (struct spelling){.mate_outlets = {OUTLET_FIRST, two ? OUTLET_SECOND : OUTLET_FIRST},
                             .lone_outlets = {lone, slot->route->into[0] ? OUTLET_LATER : lone},
                             .from_text = from_text,
                             .numbers_mates = !two};
}

/* Puts the records that the batch before left unsettled in front of this one's. */
static void take_unsettled(struct slot *slot)
{
    struct device *device = &slot->device;
    struct unsettled *unsettled = &slot->engine->unsettled;
    struct batch *batch = &slot->work.batch;
    uint32_t count = unsettled->count, size = slot->output_size;
    uint32_t *offsets =
        buffer_reserve(device, &slot->lined_up, (count + batch->count) * sizeof *offsets);
    slot->output_size += (uint32_t)unsettled->records.l;
    batch->bytes = buffer_grow(device, &slot->output, slot->output_size, size);
    for (uint32_t i = 0; i < count; i++)
        unsettled->offsets[i] += size;
    device_copy(device, batch->bytes + size, unsettled->records.s, unsettled->records.l);
    device_copy(device, offsets, unsettled->offsets, count * sizeof *offsets);
    device_copy(device, offsets + count, batch->offsets, batch->count * sizeof *offsets);
    batch->offsets = offsets;
    batch->count += count;
}

static int keep_unsettled(struct slot *slot, uint32_t index, struct error *error)
{
    struct device *device = &slot->device;
    struct unsettled *unsettled = &slot->engine->unsettled;
    kstring_t *records = &unsettled->records;
    const struct batch *batch = &slot->work.batch;
    uint32_t offset;
    uint8_t word[4];
    device_copy(device, &offset, batch->offsets + index, sizeof offset);
    if (device_wait(device, error))
        return -1;
    device_copy(device, word, batch->bytes + offset, sizeof word);
    if (device_wait(device, error))
        return -1;
    if (ks_expand(records, record_size(word)))
        return fail_memory(error);
    device_copy(device, records->s + records->l, batch->bytes + offset, record_size(word));
    unsettled->offsets[unsettled->count++] = (uint32_t)records->l;
    records->l += record_size(word);
    return device_wait(device, error);
}

/* So that what is written does not depend on where a batch ends. */
static int line_up_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct work *work = &slot->work;
    take_unsettled(slot);
    work->status = buffer_cleared(&slot->device, &slot->status_buffer, sizeof(struct status));
    device_run(&slot->device, PASS_count_unsettled, work, !slot->last && work->batch.count);
    if (fetch_status(slot, error))
        return -1;
    slot->engine->unsettled.records.l = slot->engine->unsettled.count = 0;
    work->batch.count -= (uint32_t)slot->status.n_wanted;
    for (uint32_t i = 0; i < slot->status.n_wanted; i++)
        if (keep_unsettled(slot, work->batch.count + i, error))
            return -1;
    return 0;
}

static int store_waiting(struct slot *slot, struct error *error)
{
    struct work *work = &slot->work;
    const struct batch all = work->batch;
    const struct ordering order = work->recipe.order;
    uint64_t count;
    if (place_items(slot, PASS_size_waiting, all.count, &count, error))
        return -1;
    work->output.offsets =
        buffer_reserve(&slot->device, &slot->output_offsets, count * sizeof(uint32_t));
    device_run(&slot->device, PASS_list_waiting, work, all.count);
    work->batch = (struct batch){all.bytes, work->output.offsets, (uint32_t)count};
    work->recipe.order = (struct ordering){SORT_NAME, .parts_names = true};
    int status = store_records(slot->route->into[0], slot, 0, 0, error);
    work->recipe.order = order;
    work->batch = all;
    return status;
}

static int direct_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    uint32_t count = work->batch.count;
    work->spelling = choose_spelling(slot);
    work->spelling.outlets = buffer_reserve(device, &slot->outlet_numbers, count);
    work->spelling.offsets = buffer_reserve(device, &slot->directed, count * sizeof(uint32_t));
    work->status = buffer_cleared(device, &slot->status_buffer, sizeof(struct status));
    slot->input_size = slot->output_size;
    device_run(device, PASS_direct_record, work, count);
    if (fetch_status(slot, error) || (slot->status.n_wanted && store_waiting(slot, error)))
        return -1;
    work->batch.offsets = work->spelling.offsets;
    return 0;
}

int spell_batch(struct slot *branch, struct error *error)
{
    struct work *work = &branch->work;
    uint64_t total;
    if (place_items(branch, PASS_size_spelling, work->batch.count, &total, error))
        return -1;
    if (place_offset(total) > INT32_MAX)
        return fail(error, "%s: a batch is too large to write; lower --batch-size",
                    branch->engine->sink.output->name);
    work->output.count = (uint32_t)place_number(total);
    branch->output_size = OUTPUT_LEAD + (uint32_t)place_offset(total);
    reserve_output(branch);
    device_run(&branch->device, PASS_spell_record, work, work->batch.count);
    work->batch = work->output;
    return prepare_branch(branch, error);
}

static int spell_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    for (uint32_t i = 0; i < N_OUTLETS; i++) {
        if (!slot->engine->outlets[i])
            continue;
        if (enter_branch(slot, slot->engine->outlets[i], &slot->outlets[i], error))
            return -1;
        slot->outlets[i]->last = slot->last && !slot->route->into[0];
        slot->outlets[i]->work.spelling.outlet = i;
        if (spell_batch(slot->outlets[i], error))
            return -1;
    }
    return 0;
}

static int for_each_outlet(struct slot *slot, step_function *step, struct error *error)
{
    for (int i = 0; i < N_OUTLETS; i++)
        if (slot->outlets[i] && step(slot->outlets[i], error))
            return -1;
    return 0;
}

static int cut_outlets_step(void *slot, struct error *error)
{
    return for_each_outlet(slot, cut_branch, error);
}

static int encode_outlets_step(void *slot, struct error *error)
{
    return for_each_outlet(slot, encode_branch, error);
}

static int write_outlet(void *slot, size_t outlet, struct error *error)
{
    struct slot *branch = ((struct slot *)slot)->outlets[outlet];
    return branch ? write_branch(branch, error) : 0;
}

/* Side by side, since one reader may be waiting on two pipes. */
static int write_outlets_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    size_t count = N_OUTLETS;
    while (!slot->outlets[count - 1])
        count--;
    const struct engine *engine = slot->engine;
    return team_try(engine->pipe_writers ? engine->pipe_writers : engine->team, count, write_outlet,
                    slot, error);
}

static void add_writing_steps(const struct engine *engine, struct route *route)
{
    if (!source_fastq(engine->source))
        add_step(route, "pair mates", line_up_step, IN_ORDER | ON_DEVICE);
    add_step(route, "pair mates", direct_step, ON_DEVICE);
    add_step(route, "format", spell_step, ON_DEVICE);
    add_step(route, "cut blocks", cut_outlets_step, IN_ORDER);
    add_step(route, "deflate", encode_outlets_step,
             backend_deflates(engine) ? ON_DEVICE : ANY_ORDER);
    add_step(route, "write", write_outlets_step, IN_ORDER);
}

int add_fastq_output_steps(struct engine *engine, struct route *route, struct error *error)
{
    if (!source_fastq(engine->source) && !engine->recipe.order.by && !said_to_be_grouped(engine)) {
        struct store *store = route->into[0] = store_new(engine, KEYED_RECORDS, 1);
        if (!store)
            return fail_memory(error);
        add_writing_steps(engine, route);
        if (leave_sorted(engine, route, error))
            return -1;
    }
    add_writing_steps(engine, route);
    return 0;
}

int finish_outlets(struct engine *engine, struct error *error)
{
    for (int i = OUTLET_SECOND; i < N_OUTLETS; i++)
        if (engine->outlets[i] && sink_finish(&engine->outlets[i]->sink, error))
            return -1;
    return 0;
}

void free_outlets(struct engine *engine)
{
    for (int i = OUTLET_SECOND; i < N_OUTLETS; i++)
        free_branch_engine(engine->outlets[i]);
    team_free(engine->pipe_writers);
    ks_free(&engine->unsettled.records);
}
