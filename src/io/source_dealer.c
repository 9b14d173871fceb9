/* Cutting a CRAM's containers into slices, each in a file of its own in memory. */
#include <errno.h>
#include <htslib/hfile.h>

#include "io/htslib.h"
#include "io/source_cram.h"

enum { COPY_SIZE = 64 << 10 };

/* A CRAM 3 file's definition, and a container whose one block holds a header of no lines. */
static const char EMPTY_CRAM[] = "CRAM\3\0"
                                 "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                 "\15\0\0\0\0\0\0\0\0\0\1\1\0\212\175\201\120"
                                 "\0\0\0\4\4\0\0\0\0\170\360\30\210";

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

static int find_slices(struct dealer *dealer, struct error *cause)
{
    int32_t n_landmarks;
    const int32_t *landmarks = cram_container_get_landmarks(dealer->container, &n_landmarks);
    dealer->next_slice = dealer->n_read = 0;
    dealer->end_slice = MAX_OF(n_landmarks, 1);
    dealer->coding.l = 0;
    if (hts_resize(int32_t, (size_t)dealer->end_slice + 1, &dealer->n_bounds, &dealer->bounds, 0))
        return fail_memory(cause);
    dealer->bounds[dealer->end_slice] = cram_container_get_length(dealer->container);
    for (int32_t i = dealer->end_slice; i--;) {
        dealer->bounds[i] = n_landmarks > 1 ? landmarks[i] : 0;
        if (dealer->bounds[i] < 0 || dealer->bounds[i] > dealer->bounds[i + 1])
            return fail(cause, "a container's slices do not fit in its stated size");
    }
    return 0;
}

static int begin_visit(struct source *source, struct dealer *dealer, const struct visit *visit,
                       struct error *cause)
{
    if (!(dealer->container = read_container_at(source, visit->container)))
        return fail(cause, "cannot read on where the index says: %s", htslib_cause());
    if (find_slices(dealer, cause))
        return -1;
    while (dealer->end_slice > 1 && dealer->bounds[dealer->next_slice] != visit->slice)
        if (++dealer->next_slice == dealer->end_slice)
            return fail(cause, "no slice begins where the index says");
    dealer->end_slice = dealer->next_slice + 1;
    return 0;
}

/* Leaves no container at the input's end. */
static int next_container(struct source *source, struct dealer *dealer, struct error *cause)
{
    struct visits *visits = &source->visits;
    cram_free_container(dealer->container);
    dealer->container = NULL;
    errno = 0;
    if (source->query)
        return visits->n_made < visits->count
                   ? begin_visit(source, dealer, &visits->list[visits->n_made++], cause)
                   : 0;
    cram_fd *input = source->file->fp.cram;
    if (!(dealer->container = cram_read_container(input)))
        return cram_eof(input) ? 0 : fail(cause, "%s", htslib_cause());
    dealer->was_empty = cram_container_is_empty(input);
    return find_slices(dealer, cause);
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
static int write_slice(struct source *source, struct dealer *dealer, hFILE *to, struct error *cause)
{
    cram_container *container = dealer->container;
    const int32_t *bounds = &dealer->bounds[dealer->next_slice++];
    int32_t coding_size = dealer->bounds[0], size = bounds[1] - bounds[0], n_landmarks;
    int32_t *landmarks = cram_container_get_landmarks(container, &n_landmarks);
    int32_t n_passed = bounds[0] - MAX_OF(dealer->n_read, coding_size);
    bool has_coding = dealer->n_read > 0;
    dealer->n_read = bounds[1];
    cram_container_set_landmarks(container, MIN_OF(n_landmarks, 1), landmarks);
    cram_container_set_length(container, coding_size + size);
    return put_container_head(source->file->fp.cram, container, to, cause) ||
           (has_coding ? put(to, dealer->coding.s, dealer->coding.l, cause)
                       : move_input(source, coding_size, to, &dealer->coding, cause)) ||
           (n_passed && cram_seek(source->file->fp.cram, n_passed, SEEK_CUR) &&
            fail(cause, "%s", strerror(errno))) ||
           move_input(source, size, to, NULL, cause);
}

int deal_slice(struct source *source, struct dealer *dealer, bool as_whole_file, hFILE **slice,
               struct error *cause)
{
    struct draft draft;
    *slice = NULL;
    if (dealer->next_slice == dealer->end_slice && next_container(source, dealer, cause))
        return -1;
    if (!dealer->container)
        return 0;
    if (draft_open(&draft, cause))
        return -1;
    hFILE *stream = hdopen(draft.descriptor, "r+");
    if (!stream) {
        draft_close(&draft);
        return fail_memory(cause);
    }
    if (put(stream, EMPTY_CRAM, as_whole_file ? sizeof EMPTY_CRAM - 1 : 0, cause) ||
        write_slice(source, dealer, stream, cause) ||
        (hseek(stream, 0, SEEK_SET) < 0 && fail(cause, "%s", strerror(errno)))) {
        hclose_abruptly(stream);
        return -1;
    }
    *slice = stream;
    return 0;
}

int rewind_slice(hFILE *slice)
{
    return hseek(slice, sizeof EMPTY_CRAM - 1, SEEK_SET) < 0 ? -1 : 0;
}

void dealer_free(struct dealer *dealer)
{
    cram_free_container(dealer->container);
    free(dealer->bounds);
    ks_free(&dealer->coding);
}
