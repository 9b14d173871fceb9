#include "io/htslib.h"

#include <errno.h>
#include <htslib/hfile.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/portable.h"

struct line {
    char text[2048];
    size_t length;
};

static FILE *real_stderr;
static _Thread_local struct line unfinished, own_error;
/* The first error of any thread, for those that htslib's own threads meet. */
static struct line first_error;
static pthread_mutex_t first_error_lock = PTHREAD_MUTEX_INITIALIZER;

/* An error is kept for htslib_cause. A missing EOF block is an error of ours, or was allowed. */
static void handle_line(const struct line *line)
{
    const char *text = strstr(line->text, "] ");
    if (strncmp(line->text, "[E::", 4) == 0 && text) {
        if (own_error.length)
            return;
        own_error.length = strcspn(text + 2, "\n");
        *(char *)mempcpy(own_error.text, text + 2, own_error.length) = '\0';
        pthread_mutex_lock(&first_error_lock);
        if (!first_error.length)
            first_error = own_error;
        pthread_mutex_unlock(&first_error_lock);
    } else if (strncmp(line->text, "[W::", 4) != 0 || !strstr(line->text, "EOF marker")) {
        fputs(line->text, real_stderr);
    }
}

static ssize_t sift_stderr(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != '\n' && unfinished.length + 2 >= sizeof unfinished.text)
            continue;
        unfinished.text[unfinished.length++] = bytes[i];
        if (bytes[i] == '\n') {
            unfinished.text[unfinished.length] = '\0';
            handle_line(&unfinished);
            unfinished.length = 0;
        }
    }
    return (ssize_t)size;
}

void htslib_prepare(void)
{
    /* Before 1.22, htslib downloads CRAM references when REF_PATH is unset or empty. */
    const char *search_path = getenv("REF_PATH");
    if (!search_path || !*search_path)
        setenv("REF_PATH", "/nonexistent", 1);

    /* htslib gives the causes of its failures only to stderr. */
    FILE *sifted = fopencookie(NULL, "w", (cookie_io_functions_t){.write = sift_stderr});
    if (sifted) {
        setbuf(sifted, NULL);
        real_stderr = stderr;
        stderr = sifted;
    }
}

const char *htslib_cause(void)
{
    int number = errno;
    if (!own_error.length) {
        pthread_mutex_lock(&first_error_lock);
        own_error = first_error;
        pthread_mutex_unlock(&first_error_lock);
    }
    bool logged = own_error.length > 0;
    own_error.length = 0;
    return logged ? own_error.text : number ? strerror(number) : "the data is not valid";
}

/* A URL may also stand after a local name, as that of its index. */
static bool may_be_remote(const char *location)
{
    location += strncmp(location, "file:", 5) == 0 ? 5 : 0;
    return hisremote(location) || strstr(location, "://") || strstr(location, HTS_IDX_DELIM);
}

/* A line may have several. */
static int drop_remote_locations(sam_hdr_t *header, int contig, kstring_t *location)
{
    for (;;) {
        int found = sam_hdr_find_tag_pos(header, "SQ", contig, "UR", location);
        if (found || !may_be_remote(ks_c_str(location)))
            return found < -1 ? -1 : 0;
        if (sam_hdr_remove_tag_id(header, "SQ", "SN", sam_hdr_tid2name(header, contig), "UR") <= 0)
            return -1;
    }
}

int drop_remote_references(sam_hdr_t *header)
{
    kstring_t location = KS_INITIALIZE;
    int status = 0;
    for (int i = 0; i < sam_hdr_nref(header) && status == 0; i++)
        status = drop_remote_locations(header, i, &location);
    ks_free(&location);
    return status;
}

int draft_open(struct draft *draft, struct error *error)
{
    draft->descriptor = memfd_create("draft", MFD_CLOEXEC);
    if (draft->descriptor < 0)
        return fail(error, "cannot make a file in memory: %s", strerror(errno));
    snprintf(draft->path, sizeof draft->path, "/proc/self/fd/%d", draft->descriptor);
    return 0;
}

int draft_copy(const struct draft *draft, size_t left_out, struct output *output, uint64_t *size,
               struct error *error)
{
    *size = (uint64_t)lseek(draft->descriptor, 0, SEEK_END) - left_out;
    if (*size == 0)
        return 0;
    void *bytes = mmap(NULL, *size, PROT_READ, MAP_SHARED, draft->descriptor, 0);
    if (bytes == MAP_FAILED)
        return fail_memory(error);
    int status = output_write(output, bytes, *size, error);
    munmap(bytes, *size);
    return status;
}

void draft_close(struct draft *draft)
{
    if (*draft->path)
        close(draft->descriptor);
}
