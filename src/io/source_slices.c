/* CRAM, a slice at a time, with a decoder for each. htslib's own threads leave the making of every
 * record to the one that reads, which is the limit from about five threads on. */
#include <errno.h>
#include <htslib/cram.h>
#include <htslib/hfile.h>
#include <htslib/thread_pool.h>

#include "io/htslib.h"
#include "io/source_bytes.h"
#include "record/bam1.h"

/* A job holds a descriptor, and more threads would outrun the one that copies their records. */
enum { MOST_THREADS = 64, JOBS_A_THREAD = 2, COPY_SIZE = 64 << 10 };

/* A CRAM 3 file's definition, and a container whose one block holds a header of no lines. */
static const char EMPTY_CRAM[] = "CRAM\3\0"
                                 "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                 "\15\0\0\0\0\0\0\0\0\0\1\1\0\212\175\201\120"
                                 "\0\0\0\4\4\0\0\0\0\170\360\30\210";

struct job {
    sam_hdr_t *header;
    htsFile *file; /* in memory, with one slice; it borrows the input's header and references */
    const struct regions *asked; /* NULL for all records */
    hts_pos_t least_end;         /* 1 in a shard, which also takes the reads before position 1 */
    kstring_t records;
    uint64_t n_records;
    bool failed, refused; /* the second if it was htslib that failed */
    struct error cause;
};

struct slices {
    hts_tpool *pool;          /* NULL if the reading thread decodes */
    hts_tpool_process *queue; /* gives the jobs back in order */
    uint64_t n_begun, n_ended;
    bool all_begun;

    cram_container *container; /* being dealt out */
    int32_t next_slice, end_slice;
    int32_t n_read;   /* bytes of its body */
    int32_t *bounds;  /* of its slices, in its body */
    size_t n_bounds;  /* that there is room for */
    kstring_t coding; /* what comes before them, and tells how they are coded */

    struct job *current;
    size_t taken; /* of its records' bytes */
    int n_jobs;
    struct job jobs[];
};

static int note_refusal(struct job *job)
{
    job->refused = true;
    return fail(&job->cause, "%s", htslib_cause());
}

static bool is_asked_for(const struct job *job, const bam1_t *b)
{
    return !job->asked ||
           asks_for(job->asked, b->core.tid, b->core.pos, MAX_OF(bam_endpos(b), job->least_end));
}

static void *decode_slice(void *argument)
{
    struct job *job = argument;
    /* Copies, since neighbouring jobs share a cache line. */
    kstring_t records = job->records;
    uint64_t n_records = 0;
    bam1_t *b = bam_init1();
    int status = b ? 0 : fail_memory(&job->cause);
    errno = 0;
    for (int size; status == 0 && (size = sam_read1(job->file, job->header, b)) != -1;) {
        if (size < 0)
            status = note_refusal(job);
        else if (is_asked_for(job, b) && (status = pack_bam1(b, &records, &job->cause)) == 0)
            n_records++;
    }
    bam_destroy1(b);
    job->records = records;
    job->n_records = n_records;
    job->failed = status != 0;
    return job;
}

static int put(hFILE *to, const void *bytes, size_t size, struct error *cause)
{
    return size && hwrite(to, bytes, size) < 0 ? fail(cause, "%s", strerror(errno)) : 0;
}

/* Moves input to `to`, and also to `kept` unless that is NULL. A piece at a time, since the size is
 * only what the file claims. */
static int move_input(struct source *source, int32_t size, hFILE *to, kstring_t *kept,
                      struct error *cause)
{
    char piece[COPY_SIZE];
    for (ssize_t got = 0; size > 0; size -= (int32_t)got) {
        got = hread(cram_fd_get_fp(source->file->fp.cram), piece, MIN_OF(size, COPY_SIZE));
        if (got <= 0)
            return fail(cause, "%s", got ? strerror(errno) : "the input ends inside a container");
        if (kept && kputsn_(piece, (size_t)got, kept) < 0)
            return fail_memory(cause);
        if (put(to, piece, (size_t)got, cause))
            return -1;
    }
    return 0;
}

static int find_slices(struct slices *slices, struct error *cause)
{
    int32_t n_landmarks;
    const int32_t *landmarks = cram_container_get_landmarks(slices->container, &n_landmarks);
    slices->next_slice = slices->n_read = 0;
    slices->end_slice = MAX_OF(n_landmarks, 1);
    slices->coding.l = 0;
    if (hts_resize(int32_t, (size_t)slices->end_slice + 1, &slices->n_bounds, &slices->bounds, 0))
        return fail_memory(cause);
    slices->bounds[slices->end_slice] = cram_container_get_length(slices->container);
    for (int32_t i = slices->end_slice; i--;) {
        slices->bounds[i] = n_landmarks > 1 ? landmarks[i] : 0;
        if (slices->bounds[i] < 0 || slices->bounds[i] > slices->bounds[i + 1])
            return fail(cause, "a container's slices do not fit in its stated size");
    }
    return 0;
}

static int begin_visit(struct source *source, const struct visit *visit, struct error *cause)
{
    struct slices *slices = source->slices;
    if (!(slices->container = read_container_at(source, visit->container)))
        return fail(cause, "cannot read on where the index says: %s", htslib_cause());
    if (find_slices(slices, cause))
        return -1;
    while (slices->end_slice > 1 && slices->bounds[slices->next_slice] != visit->slice)
        if (++slices->next_slice == slices->end_slice)
            return fail(cause, "no slice begins where the index says");
    slices->end_slice = slices->next_slice + 1;
    return 0;
}

/* Leaves no container at the input's end. */
static int next_container(struct source *source, struct error *cause)
{
    struct slices *slices = source->slices;
    struct visits *visits = &source->visits;
    cram_free_container(slices->container);
    slices->container = NULL;
    errno = 0;
    if (source->query)
        return visits->n_made < visits->count
                   ? begin_visit(source, &visits->list[visits->n_made++], cause)
                   : 0;
    if ((slices->container = cram_read_container(source->file->fp.cram)))
        return find_slices(slices, cause);
    return cram_eof(source->file->fp.cram) ? 0 : fail(cause, "%s", htslib_cause());
}

/* cram_store_container would need no stream, but it spoils a count of records past 2^31. */
static int put_container_head(cram_fd *input, cram_container *container, hFILE *to,
                              struct error *cause)
{
    hFILE *own = cram_fd_get_fp(input);
    cram_fd_set_fp(input, to);
    int status = cram_write_container(input, container);
    cram_fd_set_fp(input, own);
    return status ? fail(cause, "%s", htslib_cause()) : 0;
}

/* Writes a container that holds the next slice alone. */
static int write_slice(struct source *source, hFILE *to, struct error *cause)
{
    struct slices *slices = source->slices;
    cram_container *container = slices->container;
    const int32_t *bounds = &slices->bounds[slices->next_slice++];
    int32_t coding_size = slices->bounds[0], size = bounds[1] - bounds[0], n_landmarks;
    int32_t *landmarks = cram_container_get_landmarks(container, &n_landmarks);
    int32_t n_passed = bounds[0] - MAX_OF(slices->n_read, coding_size);
    bool has_coding = slices->n_read > 0;
    slices->n_read = bounds[1];
    cram_container_set_landmarks(container, MIN_OF(n_landmarks, 1), landmarks);
    cram_container_set_length(container, coding_size + size);
    return put_container_head(source->file->fp.cram, container, to, cause) ||
           (has_coding ? put(to, slices->coding.s, slices->coding.l, cause)
                       : move_input(source, coding_size, to, &slices->coding, cause)) ||
           (n_passed && cram_seek(source->file->fp.cram, n_passed, SEEK_CUR) &&
            fail(cause, "%s", strerror(errno))) ||
           move_input(source, size, to, NULL, cause);
}

/* A file in memory with the next slice. With a pool, it is a whole CRAM. */
static hFILE *copy_slice(struct source *source, struct error *cause)
{
    struct draft draft;
    if (draft_open(&draft, cause))
        return NULL;
    hFILE *stream = hdopen(draft.descriptor, "r+");
    if (!stream) {
        draft_close(&draft);
        describe_error(cause, "%s", strerror(errno));
    } else if (put(stream, EMPTY_CRAM, source->slices->pool ? sizeof EMPTY_CRAM - 1 : 0, cause) ||
               write_slice(source, stream, cause) ||
               (hseek(stream, 0, SEEK_SET) < 0 && fail(cause, "%s", strerror(errno)))) {
        hclose_abruptly(stream);
        return NULL;
    }
    return stream;
}

static void decode_here(struct source *source, struct job *job, hFILE *slice)
{
    cram_fd *input = source->file->fp.cram;
    hFILE *own = cram_fd_get_fp(input);
    cram_fd_set_fp(input, slice);
    job->file = source->file;
    decode_slice(job);
    job->file = NULL;
    cram_fd_set_fp(input, own);
    hclose_abruptly(slice);
}

static int decode_in_pool(struct source *source, struct job *job, hFILE *slice)
{
    /* The name is the beginning of the names that htslib makes up for reads without one. */
    if (!(job->file = hts_hopen(slice, source->options->path, "r"))) {
        hclose_abruptly(slice);
        return fail(&job->cause, "%s", htslib_cause());
    }
    cram_fd *input = source->file->fp.cram, *own = job->file->fp.cram;
    sam_hdr_destroy(cram_fd_get_header(own));
    cram_fd_set_header(own, cram_fd_get_header(input));
    cram_fd_set_version(own, cram_fd_get_version(input));
    if (apply_format_options(job->file, source->options->format.specific, true) ||
        hts_set_opt(job->file, CRAM_OPT_SHARED_REF, cram_get_refs(source->file)) ||
        limit_cram_fields(source, job->file) ||
        hts_tpool_dispatch(source->slices->pool, source->slices->queue, decode_slice, job))
        return fail(&job->cause, "%s", htslib_cause());
    return 0;
}

/* Only the reading thread opens and closes, as htslib counts the references' users unlocked. */
static void close_decoder(struct job *job)
{
    if (!job->file)
        return;
    cram_fd_set_header(job->file->fp.cram, NULL);
    hts_close(job->file);
    job->file = NULL;
}

/* Does nothing at the input's end, where it leaves no container. */
static int begin_job(struct source *source, struct job *job)
{
    struct slices *slices = source->slices;
    if (slices->next_slice == slices->end_slice && next_container(source, &job->cause))
        return -1;
    if (!slices->container)
        return 0;
    job->asked = source->query ? &source->visits.list[source->visits.n_made - 1].asked : NULL;
    job->least_end = source->options->shard.count > 0;
    hFILE *slice = copy_slice(source, &job->cause);
    if (!slice)
        return -1;
    if (slices->pool)
        return decode_in_pool(source, job, slice);
    decode_here(source, job, slice);
    return 0;
}

/* A job that cannot begin keeps its place as a failed one, so that the earliest error is told. */
static void begin_jobs(struct source *source)
{
    struct slices *slices = source->slices;
    while (!slices->all_begun && slices->n_begun - slices->n_ended < (uint64_t)slices->n_jobs) {
        struct job *job = &slices->jobs[slices->n_begun % (uint64_t)slices->n_jobs];
        *job = (struct job){.header = source->header, .records = *ks_clear(&job->records)};
        bool failed = begin_job(source, job);
        if (failed) {
            close_decoder(job);
            job->failed = true;
        }
        slices->all_begun = failed || !slices->container;
        slices->n_begun += failed || slices->container;
    }
}

/* Leaves no current job at the input's end. */
static int next_job(struct source *source, struct error *error)
{
    struct slices *slices = source->slices;
    slices->current = NULL;
    slices->taken = 0;
    begin_jobs(source);
    if (slices->n_ended == slices->n_begun)
        return check_cram_end(source, error);
    struct job *job = slices->current = &slices->jobs[slices->n_ended++ % (uint64_t)slices->n_jobs];
    if (job->file) {
        hts_tpool_result *result = hts_tpool_next_result_wait(slices->queue);
        if (!result)
            return fail_memory(error);
        hts_tpool_delete_result(result, 0);
        close_decoder(job);
    }
    source->n_decoded += job->n_records;
    return job->failed ? fail_decoding(source, job->cause.message, job->refused, error) : 0;
}

int read_slices(struct source *source, uint8_t *to, size_t wanted, size_t *got, struct error *error)
{
    struct slices *slices = source->slices;
    for (*got = 0; *got < wanted && !source->drained;) {
        size_t left = slices->current ? slices->current->records.l - slices->taken : 0;
        size_t size = MIN_OF(left, wanted - *got);
        if (size)
            memcpy(to + *got, slices->current->records.s + slices->taken, size);
        else if (next_job(source, error))
            return -1;
        source->drained = !slices->current;
        slices->taken += size;
        *got += size;
    }
    return 0;
}

int open_slices(struct source *source, int threads, struct error *error)
{
    threads = MIN_OF(threads, MOST_THREADS);
    int n_jobs = threads > 1 ? JOBS_A_THREAD * threads : 1;
    struct slices *slices = source->slices =
        calloc(1, sizeof *slices + (size_t)n_jobs * sizeof *slices->jobs);
    if (!slices)
        return fail_memory(error);
    slices->n_jobs = n_jobs;
    if (threads > 1 && (!(slices->pool = hts_tpool_init(threads)) ||
                        !(slices->queue = hts_tpool_process_init(slices->pool, n_jobs, 0))))
        return fail(error, "%s: %s", source->name, htslib_cause());
    return 0;
}

void close_slices(struct slices *slices)
{
    if (!slices)
        return;
    hts_tpool_process_destroy(slices->queue);
    if (slices->pool)
        hts_tpool_destroy(slices->pool);
    for (int i = 0; i < slices->n_jobs; i++) {
        close_decoder(&slices->jobs[i]);
        ks_free(&slices->jobs[i].records);
    }
    cram_free_container(slices->container);
    free(slices->bounds);
    ks_free(&slices->coding);
    free(slices);
}
