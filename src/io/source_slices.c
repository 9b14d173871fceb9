/* CRAM, with a decoder for each slice. htslib's own threads leave the making of every record to
 * the one that reads, which is the limit from about five threads on. */
#include <errno.h>
#include <htslib/cram.h>
#include <htslib/hfile.h>
#include <htslib/thread_pool.h>
#include <unistd.h>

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
    kstring_t records;
    uint64_t n_records;
    bool failed, refused; /* the second if it was htslib that failed */
    struct error cause;
};

struct slices {
    hts_tpool *pool;
    hts_tpool_process *queue; /* gives the jobs back in order */
    uint64_t n_begun, n_ended;
    bool all_begun;

    cram_container *container; /* being dealt out */
    int32_t n_dealt, n_slices;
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

static void *decode_slice(void *argument)
{
    struct job *job = argument;
    /* Copies, since neighbouring jobs share a cache line. */
    kstring_t records = job->records;
    uint64_t n_records = 0;
    bam1_t *b = bam_init1();
    int status = b ? 0 : fail_memory(&job->cause);
    for (errno = 0; status == 0; n_records += status == 0) {
        int size = sam_read1(job->file, job->header, b);
        if (size == -1)
            break;
        status = size < 0 ? note_refusal(job) : pack_bam1(b, &records, &job->cause);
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

/* Leaves no container at the input's end. */
static int next_container(struct source *source, struct error *cause)
{
    struct slices *slices = source->slices;
    cram_fd *input = source->file->fp.cram;
    cram_free_container(slices->container);
    errno = 0;
    if (!(slices->container = cram_read_container(input)))
        return cram_eof(input) ? 0 : fail(cause, "%s", htslib_cause());
    int32_t n_landmarks;
    const int32_t *landmarks = cram_container_get_landmarks(slices->container, &n_landmarks);
    slices->n_dealt = 0;
    slices->n_slices = MAX_OF(n_landmarks, 1);
    slices->coding.l = 0;
    if (hts_resize(int32_t, (size_t)slices->n_slices + 1, &slices->n_bounds, &slices->bounds, 0))
        return fail_memory(cause);
    slices->bounds[slices->n_slices] = cram_container_get_length(slices->container);
    for (int32_t i = slices->n_slices; i--;) {
        slices->bounds[i] = n_landmarks > 1 ? landmarks[i] : 0;
        if (slices->bounds[i] < 0 || slices->bounds[i] > slices->bounds[i + 1])
            return fail(cause, "a container's slices do not fit in its stated size");
    }
    return 0;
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

/* Writes a CRAM file that holds the next slice alone. */
static int write_slice(struct source *source, hFILE *to, struct error *cause)
{
    struct slices *slices = source->slices;
    cram_container *container = slices->container;
    int32_t coding_size = slices->bounds[0], number = slices->n_dealt++;
    int32_t size = slices->bounds[number + 1] - slices->bounds[number], n_landmarks;
    int32_t *landmarks = cram_container_get_landmarks(container, &n_landmarks);
    cram_container_set_landmarks(container, MIN_OF(n_landmarks, 1), landmarks);
    cram_container_set_length(container, coding_size + size);
    return put(to, EMPTY_CRAM, sizeof EMPTY_CRAM - 1, cause) ||
           put_container_head(source->file->fp.cram, container, to, cause) ||
           (number ? put(to, slices->coding.s, slices->coding.l, cause)
                   : move_input(source, coding_size, to, &slices->coding, cause)) ||
           move_input(source, size, to, NULL, cause);
}

/* The references are the input's, and a decoder needs no threads of its own. */
static int apply_options(htsFile *file, const hts_opt *options)
{
    for (; options; options = options->next) {
        hts_opt alone = *options;
        alone.next = NULL;
        if (alone.opt != CRAM_OPT_REFERENCE && alone.opt != HTS_OPT_NTHREADS &&
            hts_opt_apply(file, &alone))
            return -1;
    }
    return 0;
}

static int open_decoder(struct source *source, struct job *job)
{
    struct draft draft;
    if (draft_open(&draft, &job->cause))
        return -1;
    hFILE *stream = hdopen(draft.descriptor, "r+");
    if (!stream) {
        draft_close(&draft);
        return fail_memory(&job->cause);
    }
    int status = write_slice(source, stream, &job->cause);
    /* The name is the beginning of the names that htslib makes up for reads without one. */
    if (status || hseek(stream, 0, SEEK_SET) < 0 ||
        !(job->file = hts_hopen(stream, source->options->path, "r"))) {
        status = status ? -1 : fail(&job->cause, "%s", htslib_cause());
        hclose_abruptly(stream);
        return status;
    }
    cram_fd *input = source->file->fp.cram, *own = job->file->fp.cram;
    sam_hdr_destroy(cram_fd_get_header(own));
    cram_fd_set_header(own, cram_fd_get_header(input));
    cram_fd_set_version(own, cram_fd_get_version(input));
    if (apply_options(job->file, source->options->format.specific) ||
        hts_set_opt(job->file, CRAM_OPT_SHARED_REF, cram_get_refs(source->file)) ||
        limit_cram_fields(job->file, source->options->cram_fields))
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

/* A job that cannot begin keeps its place as a failed one, so that the earliest error is told. */
static void begin_jobs(struct source *source)
{
    struct slices *slices = source->slices;
    while (!slices->all_begun && slices->n_begun - slices->n_ended < (uint64_t)slices->n_jobs) {
        struct job *job = &slices->jobs[slices->n_begun % (uint64_t)slices->n_jobs];
        *job = (struct job){.header = source->header, .records = *ks_clear(&job->records)};
        bool failed = slices->n_dealt == slices->n_slices && next_container(source, &job->cause);
        if (!failed && !slices->container) {
            slices->all_begun = true;
            return;
        }
        if (failed || open_decoder(source, job) ||
            (hts_tpool_dispatch(slices->pool, slices->queue, decode_slice, job) &&
             fail_memory(&job->cause))) {
            close_decoder(job);
            job->failed = slices->all_begun = true;
        }
        slices->n_begun++;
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
    int n_jobs = JOBS_A_THREAD * threads;
    struct slices *slices = source->slices =
        calloc(1, sizeof *slices + (size_t)n_jobs * sizeof *slices->jobs);
    if (!slices)
        return fail_memory(error);
    slices->n_jobs = n_jobs;
    if (!(slices->pool = hts_tpool_init(threads)) ||
        !(slices->queue = hts_tpool_process_init(slices->pool, n_jobs, 0)))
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
