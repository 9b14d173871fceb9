/* What a file's name says about its format. */
#ifndef BAMSIFT_IO_FILE_NAMES_H
#define BAMSIFT_IO_FILE_NAMES_H

#include <limits.h>
#include <stdbool.h>

/* Whatever the case of its letters. */
bool ends_with(const char *path, const char *ending);
bool is_gzip_name(const char *path);
/* As htslib calls it, or NULL if the name gives none. */
const char *format_of_name(const char *path);
bool is_named_as(const char *path, const char *format);

/* The name of an index beside `input`. The ending follows the input's own, or `replaces` it, which
 * gives no name, and false, unless that is the usual one. */
bool name_index(const char *input, const char *ending, bool replaces, char path[PATH_MAX]);

#endif
