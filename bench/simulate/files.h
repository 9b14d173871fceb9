/* Output files. A failure ends the program with the file's name and the cause. */
#ifndef SIMULATE_FILES_H
#define SIMULATE_FILES_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

struct file {
    FILE *stream;
    const char *path;
};

static inline struct file create_file(const char *path)
{
    struct file file = {fopen(path, "wb"), path};
    if (!file.stream)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

static inline void write_file(struct file file, const void *bytes, size_t size)
{
    if (size && fwrite(bytes, 1, size, file.stream) != size)
        err(EXIT_FAILURE, "%s", file.path);
}

static inline void close_file(struct file file)
{
    if (ferror(file.stream) || fclose(file.stream) != 0)
        err(EXIT_FAILURE, "%s", file.path);
}

#endif
