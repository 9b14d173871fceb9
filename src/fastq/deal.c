/* Joining each file's segments in order, and dealing their records to batches. */
#include <inttypes.h>

#include "fastq/lanes.h"

enum { LONGEST_RECORD = 64 << 20 };

static int fail_at_next(const struct lane *lane, const char *cause, struct error *error)
{
    return fail(error, "%s: record %" PRIu64 ": %s", lane->file.name, lane->n_framed + 1, cause);
}

static int hold_open(struct fastq_reader *reader, struct lane *lane, const struct segment *segment,
                     size_t from, size_t until, struct error *error)
{
    if (!lane->open && !(lane->open = take_segment(reader)))
        return fail_memory(error);
    kstring_t *text = &lane->open->text;
    if (ks_expand(text, until - from + BUFFER_PADDING))
        return fail_memory(error);
    kputsn_(segment->text.s + from, until - from, text);
    return 0;
}

/* Queues a segment's records, and holds open the text after them. */
static int accept_segment(struct fastq_reader *reader, struct lane *lane, struct segment *segment,
                          struct error *error)
{
    const struct frames *frames = &segment->frames;
    if (lane->open == segment)
        lane->open = NULL;
    lane->n_framed += frames->count;
    if (hold_open(reader, lane, segment, frames->end, segment->text.l, error))
        return -1;
    if (frames->count == 0) {
        drop_segment(reader, segment);
        return 0;
    }
    *(lane->head ? &lane->tail->next : &lane->head) = segment;
    lane->tail = segment;
    return 0;
}

static int frame_open_text(struct fastq_reader *reader, struct lane *lane, bool final,
                           const char **flaw, struct error *error)
{
    struct segment *open = lane->open;
    if (frame_records(open->text.s, 0, (uint32_t)open->text.l, final, &open->frames, error))
        return -1;
    *flaw = open->frames.flaw;
    lane->n_walked = open->text.l - open->frames.end;
    if (open->text.l - open->frames.end > LONGEST_RECORD ||
        (open->frames.count &&
         open->frames.frame->end - open->frames.frame->start > LONGEST_RECORD))
        return fail_at_next(lane, "its text is longer than the limit of 64 MB", error);
    return open->frames.end ? accept_segment(reader, lane, open, error) : 0;
}

/* The guess at a segment's first record was right if the text before it ends a record. */
static int join_segment(struct fastq_reader *reader, struct lane *lane, struct segment *segment,
                        struct error *error)
{
    const char *damage = segment->damage, *flaw = NULL;
    bool last = segment->last;
    if (hold_open(reader, lane, segment, 0, segment->start, error))
        return -1;
    /* A record of many segments is walked again only when it has doubled. */
    bool due = damage || segment->start < segment->text.l ||
               lane->open->text.l >= MIN_OF(2 * lane->n_walked, LONGEST_RECORD);
    if (due && frame_open_text(reader, lane, false, &flaw, error))
        return -1;
    if (lane->open->text.l == 0) {
        flaw = segment->frames.flaw;
        if (accept_segment(reader, lane, segment, error))
            return -1;
    } else {
        if (segment->start < segment->text.l &&
            (hold_open(reader, lane, segment, segment->start, segment->text.l, error) ||
             frame_open_text(reader, lane, false, &flaw, error)))
            return -1;
        drop_segment(reader, segment);
    }
    if (last && !damage && frame_open_text(reader, lane, true, &flaw, error))
        return -1;
    lane->finished = last;
    return damage || flaw ? fail_at_next(lane, damage ? damage : flaw, error) : 0;
}

static int join_lane(struct fastq_batch *batch, int index, struct error *error)
{
    struct fastq_reader *reader = batch->reader;
    struct lane *lane = &reader->lanes[index];
    struct progress now = lane->progress;
    for (uint32_t i = 0; i < batch->n_segments[index]; i++) {
        now.size += batch->segments[index][i]->text.l;
        if (join_segment(reader, lane, batch->segments[index][i], error))
            return -1;
    }
    now.n_records = lane->n_framed;
    if (now.n_records > lane->progress.n_records)
        now.record_size = (double)MAX_OF(now.size - lane->progress.size, 1) /
                          (double)(now.n_records - lane->progress.n_records);
    pthread_mutex_lock(&reader->lock);
    lane->progress = now;
    pthread_mutex_unlock(&reader->lock);
    return 0;
}

static uint32_t left_in(const struct segment *segment)
{
    return segment ? segment->frames.count - segment->n_dealt : 0;
}

/* Its count is 0 if no record has its mate at hand. */
static struct run next_run(const struct fastq_reader *reader)
{
    struct segment *first = reader->lanes[0].head, *second = reader->lanes[1].head;
    struct run run = {.segments = {first}, .count = left_in(first), .number = reader->n_dealt};
    if (!first)
        return run;
    run.firsts[0] = first->n_dealt;
    if (reader->n_mates > reader->n_lanes && run.count > 1) {
        run.segments[1] = first;
        run.firsts[1] = first->n_dealt + 1;
        run.count /= 2;
    } else if (reader->n_mates == 2) {
        run.segments[1] = second = reader->n_lanes == 2 ? second : first->next;
        run.firsts[1] = second ? second->n_dealt : 0;
        run.count = MIN_OF(run.count, left_in(second));
    }
    return run;
}

static int add_run(struct fastq_batch *batch, struct run run, struct error *error)
{
    struct fastq_reader *reader = batch->reader;
    if (hts_resize(struct run, batch->n_runs + 1, &batch->runs_capacity, &batch->runs, 0))
        return fail_memory(error);
    run.index = batch->n_records;
    batch->runs[batch->n_runs++] = run;
    batch->n_records += run.count * (uint32_t)reader->n_mates;
    reader->n_dealt += run.count;
    for (int mate = 0; mate < 2 && run.segments[mate]; mate++) {
        struct segment *segment = run.segments[mate];
        segment->n_dealt += run.count;
        if (left_in(segment)) {
            segment->n_users++;
        } else {
            /* The run takes the queue's place among the segment's users. */
            reader->lanes[mate % reader->n_lanes].head = segment->next;
        }
    }
    return 0;
}

static int check_ends(const struct fastq_reader *reader, struct error *error)
{
    for (int i = 0; i < reader->n_lanes; i++) {
        const struct lane *lane = &reader->lanes[i], *other = &reader->lanes[1 - i];
        if (lane->finished && lane->head && reader->n_lanes == 1)
            return fail(error, "%s: record %" PRIu64 ": the input ends before its mate",
                        lane->file.name, lane->n_framed);
        if (lane->finished && !lane->head && other->head)
            return fail(error, "%s: record %" PRIu64 ": it has no mate, because %s ends there",
                        other->file.name, reader->n_dealt + 1, lane->file.name);
    }
    return 0;
}

int fastq_deal(struct fastq_batch *batch, struct error *error)
{
    struct fastq_reader *reader = batch->reader;
    batch->first_record = reader->n_dealt * (uint64_t)reader->n_mates;
    batch->n_runs = batch->n_records = 0;
    for (int i = 0; i < reader->n_lanes; i++)
        if (join_lane(batch, i, error))
            return -1;
    for (struct run run; (run = next_run(reader)).count;)
        if (add_run(batch, run, error))
            return -1;
    /* Names that are out of step, which packing finds, say more about where a record was lost. */
    struct error cause;
    if (check_ends(reader, &cause) == 0)
        return 0;
    return check_names(batch, error) ? -1 : fail(error, "%s", cause.message);
}
