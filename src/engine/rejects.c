/* Writing the rejected records, in a branch of each slot. */
#include "engine/fastq.h"

int open_rejects(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct sink_options *options = &engine->plan->selection.rejects;
    return options->path ? open_branch_engine(engine, options, outputs, &engine->aside, error) : 0;
}

int set_aside_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    if (enter_branch(slot, slot->engine->aside, &slot->aside, error))
        return -1;
    struct slot *aside = slot->aside;
    aside->work.emits_rejects = true;
    if (writes_fastq(&slot->engine->plan->selection.rejects)) {
        aside->work.spelling.from_text = true;
        return spell_batch(aside, error);
    }
    aside->work.status =
        buffer_cleared(&aside->device, &aside->status_buffer, sizeof(struct status));
    return size_output(aside, error) || emit_step(aside, error) ? -1 : prepare_branch(aside, error);
}

int cut_rejects_step(void *slot, struct error *error)
{
    return cut_branch(((struct slot *)slot)->aside, error);
}

int encode_rejects_step(void *slot, struct error *error)
{
    return encode_branch(((struct slot *)slot)->aside, error);
}

int write_rejects_step(void *slot, struct error *error)
{
    return write_branch(((struct slot *)slot)->aside, error);
}

int finish_rejects(struct engine *engine, struct error *error)
{
    return engine->aside ? sink_finish(&engine->aside->sink, error) : 0;
}
