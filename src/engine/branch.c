/* Further outputs. Their batches take the same steps as the main one's, in a *branch*: a slot of a
 * second engine that has only a sink. */
#include "engine/engine.h"

int open_branch_engine(const struct engine *engine, const struct sink_options *options,
                       struct outputs *outputs, struct engine **opened, struct error *error)
{
    struct engine *own = *opened = calloc(1, sizeof *own);
    if (!own)
        return fail_memory(error);
    own->plan = engine->plan;
    own->team = engine->team;
    return sink_open(&own->sink, options, source_header(engine->source),
                     (struct ordering){SORT_NONE}, outputs, engine->plan->threads, error);
}

void free_branch_engine(struct engine *own)
{
    if (own)
        sink_free(&own->sink);
    free(own);
}

int enter_branch(const struct slot *slot, struct engine *own, struct slot **entered,
                 struct error *error)
{
    if (!*entered) {
        if (!(*entered = calloc(1, sizeof **entered)))
            return fail_memory(error);
        (*entered)->engine = own;
        if (device_open(&(*entered)->device, slot->engine->backend, own->team, error))
            return -1;
    }
    struct slot *branch = *entered;
    branch->last = slot->last;
    branch->chunk.source = slot->chunk.source;
    branch->input_size = slot->input_size;
    branch->first_record = slot->first_record - slot->earlier_records;
    branch->work = slot->work;
    return 0;
}

int prepare_branch(struct slot *branch, struct error *error)
{
    return (branch->engine->sink.kind == SINK_BLOCKS ? locate_step : fetch_step)(branch, error);
}

int cut_branch(void *argument, struct error *error)
{
    struct slot *branch = argument;
    return branch->engine->sink.kind == SINK_BLOCKS ? cut_step(branch, error) : 0;
}

int encode_branch(void *argument, struct error *error)
{
    struct slot *branch = argument;
    enum sink_kind kind = branch->engine->sink.kind;
    return kind == SINK_BLOCKS ? deflate_step(branch, error)
           : kind == SINK_TEXT ? format_step(branch, error)
                               : 0;
}

int write_branch(void *argument, struct error *error)
{
    struct slot *branch = argument;
    const struct sink *sink = &branch->engine->sink;
    if (sink->kind == SINK_BYTES)
        return output_write(sink->output, branch->fetched.bytes + OUTPUT_LEAD,
                            branch->output_size - OUTPUT_LEAD, error);
    if (sink->kind != SINK_BLOCKS)
        return (sink->kind == SINK_TEXT ? write_text_step : write_records_step)(branch, error);
    return write_blocks_step(branch, error) || (sink->index && index_step(branch, error)) ? -1 : 0;
}
