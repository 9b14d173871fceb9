/* Packing a batch's runs of records, side by side. */
#include <inttypes.h>

#include "fastq/lanes.h"

enum { LONGEST_SHOWN = 200 };

struct job {
    struct fastq_batch *batch;
    const struct packing *packing;
};

static const struct frame *frame_in_run(const struct fastq_reader *reader, const struct run *run,
                                        uint32_t index, int mate)
{
    uint32_t stride = reader->n_mates > reader->n_lanes ? 2 : 1;
    return &run->segments[mate]->frames.frame[run->firsts[mate] + stride * index];
}

static int fail_in_run(const struct fastq_reader *reader, const struct run *run, uint32_t index,
                       int mate, const char *cause, struct error *error)
{
    uint64_t number, record = (run->number + index) * (uint64_t)reader->n_mates + (uint64_t)mate;
    const char *file = fastq_locate(reader, record, &number);
    return fail(error, "%s: record %" PRIu64 ": %s", file, number, cause);
}

static int name_reads(const struct fastq_reader *reader, const struct run *run, uint32_t index,
                      struct read reads[2], struct error *error)
{
    for (int mate = 0; mate < reader->n_mates; mate++)
        reads[mate] =
            name_read(run->segments[mate]->text.s, frame_in_run(reader, run, index, mate));
    if (reader->n_mates != 2 || name_mates(reads))
        return 0;
    struct error cause;
    describe_error(&cause, "the mates are out of step: it is %.*s, but %s%s is %.*s",
                   (int)MIN_OF(reads[1].comment - 1, LONGEST_SHOWN), reads[1].name,
                   reader->n_lanes == 2 ? "that of " : "the record before",
                   reader->n_lanes == 2 ? reader->lanes[0].file.name : "",
                   (int)MIN_OF(reads[0].comment - 1, LONGEST_SHOWN), reads[0].name);
    return fail_in_run(reader, run, index, 1, cause.message, error);
}

int check_names(const struct fastq_batch *batch, struct error *error)
{
    struct read reads[2];
    for (size_t run = 0; run < batch->n_runs; run++)
        for (uint32_t i = 0; i < batch->runs[run].count; i++)
            if (name_reads(batch->reader, &batch->runs[run], i, reads, error))
                return -1;
    return 0;
}

static int measure_run(void *context, size_t index, struct error *error)
{
    const struct job *job = context;
    const struct fastq_reader *reader = job->batch->reader;
    struct run *run = &job->batch->runs[index];
    uint64_t size = BUFFER_PADDING;
    for (int mate = 0; mate < reader->n_mates; mate++)
        for (uint32_t i = 0; i < run->count; i++)
            size += most_packed_size(job->packing, frame_in_run(reader, run, i, mate));
    run->size = size;
    (void)error;
    return 0;
}

/* A CPU's batch is one thread's work, though the records at its edges make runs of their own. */
static int for_each_run(struct job *job, int (*body)(void *, size_t, struct error *),
                        struct error *error)
{
    const struct fastq_batch *batch = job->batch;
    if (MAX_OF(batch->n_segments[0], batch->n_segments[1]) > 1)
        return team_try(batch->reader->team, batch->n_runs, body, job, error);
    for (size_t i = 0; i < batch->n_runs; i++)
        if (body(job, i, error))
            return -1;
    return 0;
}

int fastq_measure(struct fastq_batch *batch, const struct packing *packing, struct error *error)
{
    uint64_t size = 0;
    if (for_each_run(&(struct job){batch, packing}, measure_run, error))
        return -1;
    for (size_t i = 0; i < batch->n_runs; size += batch->runs[i++].size)
        batch->runs[i].offset = (uint32_t)size;
    batch->size = (uint32_t)size;
    return size > INT32_MAX ? fail_in_run(batch->reader, batch->runs, 0, 0,
                                          "the batch is too large; lower --batch-size", error)
                            : 0;
}

static int pack_reads(const struct fastq_batch *batch, const struct run *run, struct packer *packer,
                      struct error *error)
{
    const struct fastq_reader *reader = batch->reader;
    uint8_t *to = batch->bytes + run->offset;
    uint32_t *offsets = batch->offsets + run->index;
    for (uint32_t i = 0; i < run->count; i++) {
        struct read reads[2];
        struct error cause;
        if (name_reads(reader, run, i, reads, error))
            return -1;
        for (int mate = 0; mate < reader->n_mates; mate++) {
            *offsets++ = (uint32_t)(to - batch->bytes);
            if (pack_read(packer, &reads[mate], &to, &cause))
                return fail_in_run(reader, run, i, mate, cause.message, error);
        }
    }
    return 0;
}

static int pack_run(void *context, size_t index, struct error *error)
{
    const struct job *job = context;
    struct fastq_reader *reader = job->batch->reader;
    const struct run *run = &job->batch->runs[index];
    struct packer packer = {job->packing};
    int status = pack_reads(job->batch, run, &packer, error);
    packer_free(&packer);
    for (int mate = 0; mate < reader->n_mates; mate++)
        drop_segment(reader, run->segments[mate]);
    return status;
}

int fastq_pack(struct fastq_batch *batch, const struct packing *packing, struct error *error)
{
    return for_each_run(&(struct job){batch, packing}, pack_run, error);
}
