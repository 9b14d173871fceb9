/* Output files. A regular one is written under a hidden name beside its target, and renamed once
 * every output of the run has closed, so that a failed run leaves nothing that looks finished. */
#ifndef BAMSIFT_IO_OUTPUT_H
#define BAMSIFT_IO_OUTPUT_H

#include <sys/types.h>

#include "base/parts.h"

struct output {
    char *name;             /* for messages */
    char *target, *partial; /* NULL for a pipe or device, which is written directly */
    char *older;            /* a second name for the file being replaced, until all are */
    bool replaces;          /* a file had the target's name, or renaming has not begun */
    dev_t device;           /* these two are of the file that it was at first, or 0 */
    ino_t inode;
    FILE *stream;
    struct output *_Atomic next;
};

struct outputs {
    struct output *_Atomic first;
    char **inputs;
    size_t n_inputs;
    bool replace_indexes; /* those of records are not protected */
    _Atomic bool committed;
};

/* Keeps outputs from being written over an input or its indexes. `path` may be NULL, or name an
 * index too. */
CHECKED int outputs_protect(struct outputs *outputs, const char *path, struct error *error);

/* "-" is standard output. */
CHECKED int output_open(struct outputs *outputs, const char *path, struct output **output,
                        struct error *error);

/* These two go round the stream's buffer. */
CHECKED int output_write(struct output *output, const void *bytes, size_t size,
                         struct error *error);
CHECKED int output_write_parts(struct output *output, const struct parts *parts,
                               struct error *error);

/* Closes an output early. It is still renamed only with the others. */
CHECKED int output_close(struct output *output, struct error *error);
CHECKED int outputs_commit(struct outputs *outputs, struct error *error);
/* Unless all were committed, removes them and puts older files back. Safe in a signal handler. */
void outputs_abandon(const struct outputs *outputs);
void outputs_free(struct outputs *outputs);

#endif
