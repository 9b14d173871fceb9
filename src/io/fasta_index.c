#include "io/fasta_index.h"

#include <errno.h>
#include <htslib/faidx.h>
#include <htslib/hfile.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "io/htslib.h"

static int copy_index(const struct draft *draft, const char *path, const char *ending,
                      struct outputs *outputs, struct error *error)
{
    char name[PATH_MAX + 8];
    struct output *output;
    uint64_t size;
    snprintf(name, sizeof name, "%s.%s", path, ending);
    if (output_open(outputs, name, &output, error))
        return -1;
    return draft_copy(draft, 0, output, &size, error);
}

/* These are not among the outputs that a signal's handler removes, so signals have to wait. */
static int save_indexes(const char *path, const struct draft *lines, const struct draft *blocks,
                        struct error *error)
{
    struct outputs outputs = {.n_inputs = 0};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool compressed = lseek(blocks->descriptor, 0, SEEK_END) > 0;
    bool failed = copy_index(lines, path, "fai", &outputs, error) ||
                  (compressed && copy_index(blocks, path, "gzi", &outputs, error)) ||
                  outputs_commit(&outputs, error);
    outputs_abandon(&outputs);
    outputs_free(&outputs);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failed ? -1 : 0;
}

static int build_indexes(const char *path, const struct draft *lines, const struct draft *blocks,
                         struct error *error)
{
    errno = 0;
    /* htslib carries on past a read or an allocation that fails, and leaves out what it missed. */
    bool failed = fai_build3(path, lines->path, blocks->path) || errno == ENOMEM || errno == EIO;
    const char *hint = errno ? ""
                             : " (each sequence needs a > line, and then lines of one length that "
                               "all end in LF or all in CRLF)";
    if (failed)
        return fail(error, "%s: cannot index the reference: %s%s", path, htslib_cause(), hint);
    return save_indexes(path, lines, blocks, error);
}

static bool has_fasta_index(const char *path)
{
    char index[PATH_MAX + 8];
    snprintf(index, sizeof index, "%s.fai", path);
    return access(index, F_OK) == 0;
}

int fasta_index(const char *path, struct error *error)
{
    struct draft lines = {0}, blocks = {0};
    if (hisremote(path) || strstr(path, HTS_IDX_DELIM))
        return 0;
    if (access(path, R_OK))
        return fail(error, "%s: %s", path, strerror(errno));
    if (has_fasta_index(path))
        return 0;
    bool failed = draft_open(&lines, error) || draft_open(&blocks, error) ||
                  build_indexes(path, &lines, &blocks, error);
    draft_close(&lines);
    draft_close(&blocks);
    return failed ? -1 : 0;
}
