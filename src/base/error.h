/* Functions that can fail return 0 or -1, and leave one line for the command layer to print. */
#ifndef BAMSIFT_BASE_ERROR_H
#define BAMSIFT_BASE_ERROR_H

#include <stdarg.h>
#include <stdio.h>

#define CHECKED __attribute__((warn_unused_result))

struct error {
    char message[1024];
};

static inline __attribute__((format(printf, 2, 3), unused)) void
describe_error(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

/* A macro, so that compilers and analysers see the -1. */
#define fail(error, ...) (describe_error(error, __VA_ARGS__), -1)
#define fail_memory(error) fail(error, "out of memory")

#endif
