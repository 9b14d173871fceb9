/* Reading segments, at a pace that keeps two files level. */
#include "fastq/lanes.h"

/* A segment is one thread's work, and stays in its cache. */
enum { SEGMENT_SIZE = 512 << 10, FIRST_RELAYED_SIZE = 16 << 10 };

/* Ordinary gzip is inflated by one thread at a time, which should seldom be handing over. */
enum { LEAST_GZIP_GOAL = 4 << 20, USUAL_GZIP_RATIO = 4 };

int fastq_open(const struct fastq_input *input, struct team *team, struct fastq_reader **opened,
               struct error *error)
{
    struct fastq_reader *reader = *opened = calloc(1, sizeof *reader);
    if (!reader) {
        hclose_abruptly(input->stream);
        return fail_memory(error);
    }
    pthread_mutex_init(&reader->lock, NULL);
    reader->team = team;
    reader->relayed = input->relay != NULL;
    reader->n_lanes = input->mate_path ? 2 : 1;
    reader->n_mates = input->interleaved ? 2 : reader->n_lanes;
    if (fastq_file_open(&reader->lanes[0].file, input->path, input->stream,
                        input->ignore_missing_eof, error))
        return -1;
    if (!input->mate_path)
        return 0;
    hFILE *mates = open_stream(input->relay, input->mate_path);
    return fastq_file_open(&reader->lanes[1].file, input->mate_path, mates,
                           input->ignore_missing_eof, error);
}

void fastq_close(struct fastq_reader *reader)
{
    if (!reader)
        return;
    for (int i = 0; i < reader->n_lanes; i++)
        fastq_file_close(&reader->lanes[i].file);
    for (size_t i = 0; i < reader->n_segments; i++)
        free_segment(reader->all[i]);
    free(reader->all);
    free(reader);
}

bool fastq_is_paired(const struct fastq_reader *reader)
{
    return reader->n_mates == 2;
}

static uint64_t as_text(const struct fastq_file *file, uint64_t bytes)
{
    return bytes * (file->coding == CODING_PLAIN ? 1 : USUAL_GZIP_RATIO);
}

uint64_t fastq_weigh(const struct fastq_reader *reader)
{
    uint64_t size = 0;
    for (int i = 0; i < reader->n_lanes; i++) {
        const struct fastq_file *file = &reader->lanes[i].file;
        if (file->size == UINT64_MAX)
            return UINT64_MAX;
        size += as_text(file, file->size);
    }
    return size;
}

uint64_t fastq_weight_read(const struct fastq_reader *reader)
{
    uint64_t size = 0;
    for (int i = 0; i < reader->n_lanes; i++) {
        const struct fastq_file *file = &reader->lanes[i].file;
        size += as_text(file, file->descriptor >= 0 ? file->offset : (uint64_t)htell(file->stream));
    }
    return size;
}

const char *fastq_locate(const struct fastq_reader *reader, uint64_t index, uint64_t *number)
{
    *number = index / (uint64_t)reader->n_lanes + 1;
    return reader->lanes[index % (uint64_t)reader->n_lanes].file.name;
}

static struct segment *new_segment(struct fastq_reader *reader)
{
    struct segment **all = reallocarray(reader->all, reader->n_segments + 1, sizeof(void *));
    if (!all)
        return NULL;
    reader->all = all;
    struct segment *segment = all[reader->n_segments] = calloc(1, sizeof *segment);
    reader->n_segments += segment != NULL;
    return segment;
}

struct segment *take_segment(struct fastq_reader *reader)
{
    pthread_mutex_lock(&reader->lock);
    struct segment *segment = reader->spare ? reader->spare : new_segment(reader);
    if (segment) {
        reader->spare = segment->next;
        segment->next = NULL;
        segment->n_users = 1;
        segment->text.l = segment->n_dealt = 0;
    }
    pthread_mutex_unlock(&reader->lock);
    return segment;
}

void drop_segment(struct fastq_reader *reader, struct segment *segment)
{
    if (--segment->n_users)
        return;
    pthread_mutex_lock(&reader->lock);
    segment->next = reader->spare;
    reader->spare = segment;
    pthread_mutex_unlock(&reader->lock);
}

/* Mates may differ greatly in length. Each file is read up to the same number of records, as far as
 * the text that has been framed lets that be judged. */
static void share_goal(struct fastq_reader *reader, size_t goal, size_t wanted[2])
{
    double sizes[2], counts[2];
    pthread_mutex_lock(&reader->lock);
    for (int i = 0; i < 2; i++) {
        const struct lane *lane = &reader->lanes[i];
        sizes[i] = lane->progress.n_records ? lane->progress.record_size : (double)goal;
        counts[i] = (double)lane->progress.n_records +
                    (double)(lane->size_read - lane->progress.size) / sizes[i];
    }
    bool known = reader->lanes[0].progress.n_records && reader->lanes[1].progress.n_records;
    pthread_mutex_unlock(&reader->lock);
    double target = MIN_OF(counts[0], counts[1]) + (double)goal / (sizes[0] + sizes[1]);
    for (int i = 0; i < 2; i++)
        wanted[i] = reader->lanes[1 - i].file.ended ? goal
                    : target > counts[i]            ? (size_t)((target - counts[i]) * sizes[i]) + 1
                                                    : 0;
    /* Many short mates come with far more text of long ones than a relay can hold. */
    for (int i = 0; i < 2 && reader->relayed && !known; i++)
        wanted[i] = MIN_OF(wanted[i], FIRST_RELAYED_SIZE);
}

static int read_lane(void *context, size_t index, struct error *error)
{
    struct fastq_batch *batch = context;
    struct lane *lane = &batch->reader->lanes[index];
    uint32_t *count = &batch->n_segments[index];
    *count = 0;
    for (size_t size = 0; size < batch->wanted[index] && !lane->file.ended;) {
        struct segment **more = reallocarray(batch->segments[index], *count + 1, sizeof(void *));
        if (!more)
            return fail_memory(error);
        batch->segments[index] = more;
        struct segment *segment = batch->segments[index][(*count)++] = take_segment(batch->reader);
        if (!segment)
            return fail_memory(error);
        if (read_segment(&lane->file, segment, MIN_OF(batch->wanted[index] - size, SEGMENT_SIZE),
                         error))
            return -1;
        size += MAX_OF(segment->text.l, segment->blocks.l);
        lane->size_read += segment->text.l;
    }
    return 0;
}

int fastq_read(struct fastq_reader *reader, struct fastq_batch *batch, size_t goal,
               struct error *error)
{
    const struct fastq_file *first = &reader->lanes[0].file,
                            *last = &reader->lanes[reader->n_lanes - 1].file;
    if (goal >= SEGMENT_SIZE && (first->coding == CODING_GZIP || last->coding == CODING_GZIP))
        goal = MAX_OF(goal, (size_t)reader->n_lanes * LEAST_GZIP_GOAL);
    batch->reader = reader;
    batch->wanted[0] = goal;
    if (reader->n_lanes == 2)
        share_goal(reader, goal, batch->wanted);
    /* A regular file of plain text is read later, with the framing. */
    bool side_by_side = first->descriptor < 0 && last->descriptor < 0;
    for (int i = 0; i < reader->n_lanes && !side_by_side; i++)
        if (read_lane(batch, (size_t)i, error))
            return -1;
    if (side_by_side && team_try(reader->team, (size_t)reader->n_lanes, read_lane, batch, error))
        return -1;
    batch->last = first->ended && last->ended;
    return 0;
}

static int frame_segment(void *context, size_t index, struct error *error)
{
    const struct fastq_batch *batch = context;
    int lane = index >= batch->n_segments[0];
    struct segment *segment = batch->segments[lane][index - (lane ? batch->n_segments[0] : 0)];
    if (load_segment(&batch->reader->lanes[lane].file, segment, error))
        return -1;
    uint32_t size = (uint32_t)segment->text.l;
    segment->start = guess_record_start(segment->text.s, size);
    return frame_records(segment->text.s, segment->start, size, false, &segment->frames, error);
}

int fastq_frame(struct fastq_batch *batch, struct error *error)
{
    return team_try(batch->reader->team, batch->n_segments[0] + batch->n_segments[1], frame_segment,
                    batch, error);
}

void fastq_batch_free(struct fastq_batch *batch)
{
    free(batch->segments[0]);
    free(batch->segments[1]);
    free(batch->runs);
}
