/* Writing the rejected records. They take the same steps as the kept ones, in slots of a second
 * engine that has only a sink. */
#include "engine/engine.h"

int open_rejects(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct sink_options *options = &engine->plan->selection.rejects;
    if (!options->path)
        return 0;
    struct engine *aside = engine->aside = calloc(1, sizeof *aside);
    if (!aside)
        return fail_memory(error);
    aside->plan = engine->plan;
    aside->team = engine->team;
    return sink_open(&aside->sink, options, source_header(engine->source),
                     (struct ordering){SORT_NONE}, outputs, engine->plan->threads, error);
}

static int open_aside(struct slot *slot, struct error *error)
{
    struct engine *engine = slot->engine;
    if (!(slot->aside = calloc(1, sizeof *slot->aside)))
        return fail_memory(error);
    slot->aside->engine = engine->aside;
    return device_open(&slot->aside->device, engine->backend, engine->team, error);
}

int set_aside_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    if (!slot->aside && open_aside(slot, error))
        return -1;
    struct slot *aside = slot->aside;
    aside->last = slot->last;
    aside->chunk.source = slot->chunk.source;
    aside->input_size = slot->input_size;
    aside->first_record = slot->first_record - slot->earlier_records;
    aside->work = slot->work;
    aside->work.emits_rejects = true;
    aside->work.status =
        buffer_cleared(&aside->device, &aside->status_buffer, sizeof(struct status));
    if (size_output(aside, error) || emit_step(aside, error))
        return -1;
    return (aside->engine->sink.kind == SINK_BLOCKS ? locate_step : fetch_step)(aside, error);
}

int cut_rejects_step(void *argument, struct error *error)
{
    const struct slot *slot = argument;
    struct engine *aside = slot->aside->engine;
    return aside->sink.kind == SINK_BLOCKS ? cut_step(slot->aside, error) : 0;
}

int encode_rejects_step(void *argument, struct error *error)
{
    struct slot *aside = ((struct slot *)argument)->aside;
    enum sink_kind kind = aside->engine->sink.kind;
    return kind == SINK_RECORDS ? 0
                                : (kind == SINK_BLOCKS ? deflate_step : format_step)(aside, error);
}

int write_rejects_step(void *argument, struct error *error)
{
    struct slot *aside = ((struct slot *)argument)->aside;
    const struct sink *sink = &aside->engine->sink;
    if (sink->kind != SINK_BLOCKS)
        return (sink->kind == SINK_TEXT ? write_text_step : write_records_step)(aside, error);
    return write_blocks_step(aside, error) || (sink->index && index_step(aside, error)) ? -1 : 0;
}

int finish_rejects(struct engine *engine, struct error *error)
{
    return engine->aside ? sink_finish(&engine->aside->sink, error) : 0;
}

void free_rejects(struct engine *engine)
{
    if (engine->aside)
        sink_free(&engine->aside->sink);
    free(engine->aside);
}
