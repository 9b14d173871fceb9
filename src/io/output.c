#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <htslib/hts.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "base/streams.h"
#include "base/system.h"
#include "io/file_names.h"

enum { MOST_LINKS = 40, LONGEST_KEPT_NAME = 200 };

/* Follows symbolic links to the name to be replaced, which need not exist, and makes its folder
 * canonical. It stops in /proc, where links stand for open descriptors. */
static int find_target(const char *path, char target[PATH_MAX])
{
    char name[2 * PATH_MAX], folder[PATH_MAX], link[PATH_MAX];
    snprintf(name, sizeof name, "%s%s", path[0] == '/' ? "" : "./", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char *slash = strrchr(name, '/');
        *slash = '\0';
        if (!realpath(slash == name ? "/" : name, folder))
            return -1;
        if (snprintf(target, PATH_MAX, "%s/%s", folder, slash + 1) >= PATH_MAX)
            return errno = ENAMETOOLONG, -1;
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0 || strncmp(target, "/proc/", 6) == 0)
            return 0;
        link[length] = '\0';
        snprintf(name, sizeof name, "%s/%s", link[0] == '/' ? "" : folder, link);
    }
    return errno = ELOOP, -1;
}

static int add_input(struct outputs *outputs, const char *path, size_t length, struct error *error)
{
    char **inputs = reallocarray(outputs->inputs, outputs->n_inputs + 1, sizeof *inputs);
    if (!inputs)
        return fail_memory(error);
    outputs->inputs = inputs;
    if (!(inputs[outputs->n_inputs] = strndup(path, length)))
        return fail_memory(error);
    outputs->n_inputs++;
    return 0;
}

int outputs_protect(struct outputs *outputs, const char *path, struct error *error)
{
    const char *index = path ? strstr(path, HTS_IDX_DELIM) : NULL;
    if (index && add_input(outputs, path, (size_t)(index - path), error))
        return -1;
    path = index ? index + strlen(HTS_IDX_DELIM) : path;
    return path ? add_input(outputs, path, strlen(path), error) : 0;
}

static bool is_file(const char *path, const struct stat *facts)
{
    struct stat other;
    return stat_input(path, &other) && other.st_dev == facts->st_dev &&
           other.st_ino == facts->st_ino;
}

static bool is_index(const char *input, bool of_records, const struct stat *facts)
{
    enum { N_OF_FASTA = 2 };
    static const char *const endings[] = {"fai", "gzi", "csi", "bai", "crai"};
    char path[PATH_MAX];
    for (size_t i = 0; i < (of_records ? COUNT_OF(endings) : N_OF_FASTA); i++)
        for (int replaces = 0; replaces < 2; replaces++)
            if (name_index(input, endings[i], replaces, path) && is_file(path, facts))
                return true;
    return false;
}

static bool is_input(const struct outputs *outputs, const struct stat *facts)
{
    for (size_t i = 0; i < outputs->n_inputs; i++)
        if (is_file(outputs->inputs[i], facts) ||
            is_index(outputs->inputs[i], !outputs->replace_indexes, facts))
            return true;
    return false;
}

static bool is_taken(const struct outputs *outputs, const struct output *output)
{
    for (const struct output *other = outputs->first; other; other = other->next) {
        bool same_file = output->target && other->target && !strcmp(other->target, output->target);
        bool same_pipe =
            (!strcmp(other->name, output->name) && strcmp(output->name, "/dev/null") != 0) ||
            (output->inode && other->inode == output->inode && other->device == output->device &&
             !(output->target && other->target));
        if (other != output && (same_file || same_pipe))
            return true;
    }
    return false;
}

static int open_partial(struct output *output, const struct stat *older)
{
    const char *name = strrchr(output->target, '/') + 1;
    unsigned unique = 0;
    char *partial;
    if ((older && access(output->target, W_OK)) || getrandom(&unique, sizeof unique, 0) < 0 ||
        asprintf(&partial, "%.*s.%.*s.%08x.partial", (int)(name - output->target), output->target,
                 LONGEST_KEPT_NAME, name, unique) < 0)
        return -1;
    output->partial = partial;
    /* A private file stays private when it is replaced. */
    return open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                older ? older->st_mode & 0666 : 0666);
}

int output_open(struct outputs *outputs, const char *path, struct output **opened,
                struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    struct output *output = *opened = calloc(1, sizeof *output);
    if (!output)
        return fail_memory(error);
    output->replaces = true;
    output->next = outputs->first;
    outputs->first = output;
    if (!(output->name = strdup(standard ? "standard output" : path)))
        return fail_memory(error);

    char target[PATH_MAX];
    struct stat facts;
    bool exists = (standard ? fstat(STDOUT_FILENO, &facts) : stat(path, &facts)) == 0;
    if (!standard && find_target(path, target))
        return fail(error, "%s: %s", path, strerror(errno));
    bool direct = standard || (exists && !S_ISREG(facts.st_mode)) || !strncmp(target, "/proc/", 6);
    if (!direct && !(output->target = strdup(target)))
        return fail_memory(error);
    if (exists && S_ISREG(facts.st_mode) && is_input(outputs, &facts))
        return fail(error, "%s: this is also an input, and would be overwritten", output->name);
    if (exists && !S_ISCHR(facts.st_mode)) {
        output->device = facts.st_dev;
        output->inode = facts.st_ino;
    }
    if (is_taken(outputs, output))
        return fail(error, "%s: two outputs cannot go to one place", output->name);

    int descriptor = standard ? dup(STDOUT_FILENO)
                     : direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                              : open_partial(output, exists ? &facts : NULL);
    if (descriptor < 0 || !(output->stream = fdopen(descriptor, "w")))
        return fail(error, "%s: %s", output->name, strerror(errno));
    if (exists && S_ISFIFO(facts.st_mode))
        widen_pipe(descriptor);
    return 0;
}

int output_write(struct output *output, const void *bytes, size_t size, struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fileno(output->stream), (const char *)bytes + done, size - done);
        if (written < 0)
            return fail(error, "%s: %s", output->name, strerror(errno));
        done += (size_t)written;
    }
    return 0;
}

int output_write_parts(struct output *output, const struct parts *parts, struct error *error)
{
    for (size_t i = 0; i < parts->count; i++)
        if (output_write(output, parts->part[i].s, parts->part[i].l, error))
            return -1;
    return 0;
}

int output_close(struct output *output, struct error *error)
{
    FILE *stream = output->stream;
    if (!stream)
        return 0;
    output->stream = NULL;
    errno = EIO;
    bool failed = fflush(stream) || ferror(stream);
    return fclose(stream) || failed ? fail(error, "%s: %s", output->name, strerror(errno)) : 0;
}

/* Where hard links cannot be made, an older file cannot be put back. */
static int keep_older(struct output *output, struct error *error)
{
    char *older;
    if (asprintf(&older, "%s-older", output->partial) < 0)
        return fail_memory(error);
    output->older = older;
    output->replaces = link(output->target, older) == 0 || errno != ENOENT;
    return 0;
}

int outputs_commit(struct outputs *outputs, struct error *error)
{
    for (struct output *output = outputs->first; output; output = output->next)
        if (output_close(output, error))
            return -1;
    /* The list runs backwards, so the main output, opened first, is the last to appear. */
    for (struct output *output = outputs->first; output; output = output->next) {
        if (output->partial && keep_older(output, error))
            return -1;
        if (output->partial && rename(output->partial, output->target))
            return fail(error, "%s: %s", output->name, strerror(errno));
    }
    outputs->committed = true;
    outputs_abandon(outputs);
    return 0;
}

void outputs_abandon(const struct outputs *outputs)
{
    for (const struct output *output = outputs->first; output; output = output->next) {
        bool renamed = output->partial && !outputs->committed && unlink(output->partial);
        if (renamed && !output->replaces)
            unlink(output->target);
        else if (renamed && output->older)
            rename(output->older, output->target);
        if (output->older)
            unlink(output->older);
    }
}

void outputs_free(struct outputs *outputs)
{
    for (struct output *output = atomic_exchange(&outputs->first, NULL), *next; output;
         output = next) {
        next = output->next;
        if (output->stream)
            fclose(output->stream);
        free(output->name);
        free(output->target);
        free(output->partial);
        free(output->older);
        free(output);
    }
    while (outputs->n_inputs)
        free(outputs->inputs[--outputs->n_inputs]);
    free(outputs->inputs);
    outputs->inputs = NULL;
    outputs->committed = false;
}
