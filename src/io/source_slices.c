/* CRAM, a slice at a time, with a decoder for each. htslib's own threads leave the making of every
 * record to the one that reads, which is the limit from about five threads on. */
#include <errno.h>
#include <htslib/hfile.h>
#include <htslib/thread_pool.h>

#include "io/htslib.h"
#include "io/source_cram.h"
#include "record/bam1.h"

/* A job holds a descriptor, and more threads would outrun the one that copies their records. */
enum { MOST_THREADS = 64, JOBS_A_THREAD = 2 };

struct job {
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
    struct dealer dealer;

    /* To follow an @SQ UR, htslib rebuilds the shared table of references under the lock of one
     * decoder only. So the pool gets a header without any, and a slice that it refuses is decoded
     * again, alone. */
    sam_hdr_t *bare_header; /* NULL if no UR can be followed */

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
    sam_hdr_t *header = cram_fd_get_header(job->file->fp.cram);
    bam1_t *b = bam_init1();
    int status = b ? 0 : fail_memory(&job->cause);
    errno = 0;
    for (int size; status == 0 && (size = sam_read1(job->file, header, b)) != -1;) {
        if (size < 0)
            status = note_refusal(job);
        else if (is_asked_for(job, b) && (status = pack_bam1(b, &records, &job->cause)) == 0)
            n_records++;
    }
    /* htslib takes a failure to read a container's head for the end. */
    int failure = herrno(cram_fd_get_fp(job->file->fp.cram));
    if (status == 0 && failure)
        status = fail(&job->cause, "%s", strerror(failure));
    bam_destroy1(b);
    job->records = records;
    job->n_records = n_records;
    job->failed = status != 0;
    return job;
}

static void *decode_on_pool_thread(void *job)
{
    keep_htslib_errors_to_thread();
    return decode_slice(job);
}

/* On the input's own handle, while no other decoder runs. */
static void decode_here(struct source *source, struct job *job, hFILE *slice)
{
    htsFile *decoder = job->file;
    cram_fd *input = source->file->fp.cram;
    hFILE *own = cram_fd_get_fp(input);
    cram_fd_set_fp(input, slice);
    job->file = source->file;
    decode_slice(job);
    job->file = decoder;
    cram_fd_set_fp(input, own);
    /* A FASTA that was opened sets the contigs' lengths. */
    sam_hdr_t *bare = source->slices->bare_header;
    if (bare && !job->failed && copy_contig_lengths(cram_fd_get_header(input), bare))
        job->failed = note_refusal(job) != 0;
}

static int decode_in_pool(struct source *source, struct job *job, hFILE *slice)
{
    cram_fd *input = source->file->fp.cram;
    sam_hdr_t *bare = source->slices->bare_header;
    /* The name is the beginning of the names that htslib makes up for reads without one. */
    if (!(job->file = hts_hopen(slice, source->options->path, "r"))) {
        hclose_abruptly(slice);
        return fail(&job->cause, "%s", htslib_cause());
    }
    cram_fd *own = job->file->fp.cram;
    sam_hdr_destroy(cram_fd_get_header(own));
    cram_fd_set_header(own, bare ? bare : cram_fd_get_header(input));
    cram_fd_set_version(own, cram_fd_get_version(input));
    if (apply_format_options(job->file, source->options->format.specific, true) ||
        hts_set_opt(job->file, CRAM_OPT_SHARED_REF, cram_get_refs(source->file)) ||
        limit_cram_fields(source, job->file) ||
        hts_tpool_dispatch(source->slices->pool, source->slices->queue, decode_on_pool_thread, job))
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

/* Without a reference the first slice is likely to need a UR, which then serves the rest. */
static bool next_goes_to_pool(const struct source *source)
{
    const struct slices *slices = source->slices;
    bool has_reference = source->file->fn_aux != NULL;
    return slices->pool && (slices->n_begun || !slices->bare_header || has_reference);
}

static int begin_job(struct source *source, struct job *job, hFILE *slice)
{
    job->asked = source->query ? &source->visits.list[source->visits.n_made - 1].asked : NULL;
    job->least_end = source->options->shard.count > 0;
    if (next_goes_to_pool(source))
        return decode_in_pool(source, job, slice);
    decode_here(source, job, slice);
    hclose_abruptly(slice);
    return job->failed ? -1 : 0;
}

/* A job that cannot begin keeps its place as a failed one, so that the earliest error is told. */
static void begin_jobs(struct source *source)
{
    struct slices *slices = source->slices;
    while (!slices->all_begun && slices->n_begun - slices->n_ended < (uint64_t)slices->n_jobs) {
        struct job *job = &slices->jobs[slices->n_begun % (uint64_t)slices->n_jobs];
        *job = (struct job){.records = *ks_clear(&job->records)};
        hFILE *slice;
        bool failed =
            deal_slice(source, &slices->dealer, next_goes_to_pool(source), &slice, &job->cause) ||
            (slice && begin_job(source, job, slice));
        if (failed) {
            close_decoder(job);
            job->failed = true;
        }
        slices->all_begun = failed || !slice;
        slices->n_begun += failed || slice;
    }
}

static void decode_again_alone(struct source *source, struct job *job)
{
    hFILE *slice = cram_fd_get_fp(job->file->fp.cram);
    if (hts_tpool_process_flush(source->slices->queue) || rewind_slice(slice))
        return;
    job->records.l = 0;
    job->refused = false;
    decode_here(source, job, slice);
}

/* Leaves no current job at the input's end. */
static int next_job(struct source *source, struct error *error)
{
    struct slices *slices = source->slices;
    slices->current = NULL;
    slices->taken = 0;
    begin_jobs(source);
    if (slices->n_ended == slices->n_begun)
        return check_cram_end(source, slices->dealer.was_empty, error);
    struct job *job = slices->current = &slices->jobs[slices->n_ended++ % (uint64_t)slices->n_jobs];
    if (job->file) {
        hts_tpool_result *result = hts_tpool_next_result_wait(slices->queue);
        if (!result)
            return fail_memory(error);
        hts_tpool_delete_result(result, 0);
        if (job->refused && slices->bare_header)
            decode_again_alone(source, job);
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

static int start_pool(struct source *source, int threads)
{
    struct slices *slices = source->slices;
    if (hide_locations(source, &slices->bare_header) || !(slices->pool = hts_tpool_init(threads)))
        return -1;
    return (slices->queue = hts_tpool_process_init(slices->pool, slices->n_jobs, 0)) ? 0 : -1;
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
    if (limit_cram_fields(source, source->file) || (threads > 1 && start_pool(source, threads)))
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
    sam_hdr_destroy(slices->bare_header);
    dealer_free(&slices->dealer);
    free(slices);
}
