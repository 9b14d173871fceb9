/* From FASTQ to a batch of records. The host parses it, whatever the back end. */
#include "engine/fastq.h"

/* A batch's offsets have 32 bits, and its records may hold their text twice over. */
enum { LARGEST_GOAL = 64 << 20 };

static int read_text_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    slot->chunk.source = slot->engine->source;
    if (fastq_read(source_fastq(slot->engine->source), &slot->reads,
                   MIN_OF(slot->chunk.goal, LARGEST_GOAL), error))
        return -1;
    slot->last = slot->reads.last;
    return slot->last ? STEP_LAST : 0;
}

static int frame_step(void *slot, struct error *error)
{
    return fastq_frame(&((struct slot *)slot)->reads, error);
}

static int deal_reads_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    int status = fastq_deal(&slot->reads, error);
    slot->engine->n_records += slot->reads.n_records;
    return status;
}

static struct packing choose_packing(const struct engine *engine)
{
    const struct plan *plan = engine->plan;
    bool as_fastq = writes_fastq(&plan->output), for_htslib = plan->output.path && !as_fastq;
    bool judges_tags = active_rules(&engine->recipe.rules, READS_TAGS);
    return (struct packing){.phred64 = plan->input.phred64,
                            .keeps_text = as_fastq,
                            .keeps_comments = for_htslib || judges_tags,
                            .for_htslib = for_htslib,
                            .header = source_header(engine->source)};
}

static int pack_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct fastq_batch *reads = &slot->reads;
    struct packing packing = choose_packing(slot->engine);
    if (fastq_measure(reads, &packing, error))
        return -1;
    size_t offsets_size = reads->n_records * sizeof *reads->offsets;
    reads->bytes = buffer_stage(device, &slot->plain, reads->size);
    reads->offsets = buffer_stage(device, &slot->offsets, offsets_size);
    if (device_wait(device, error) || fastq_pack(reads, &packing, error))
        return -1;
    slot->work.batch =
        (struct batch){buffer_send(device, &slot->plain, reads->size),
                       buffer_send(device, &slot->offsets, offsets_size), reads->n_records};
    slot->input_size = reads->size;
    slot->first_record = reads->first_record;
    return device_wait(device, error);
}

void add_fastq_input_steps(struct route *route)
{
    add_step(route, "read", read_text_step, IN_ORDER);
    add_step(route, "split records", frame_step, ANY_ORDER);
    add_step(route, "deal records", deal_reads_step, IN_ORDER);
    add_step(route, "parse", pack_step, ANY_ORDER);
}

int judge_mates_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    device_run(&slot->device, PASS_judge_mates, &slot->work, slot->work.batch.count / 2);
    return device_wait(&slot->device, error);
}
