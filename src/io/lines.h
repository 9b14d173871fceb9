/* Small text files as people save them: gzipped or not, with any line ending or a byte-order mark.
 */
#ifndef BAMSIFT_IO_LINES_H
#define BAMSIFT_IO_LINES_H

#include "base/error.h"

/* The line has no white space at either end, and may be changed. The error says what is wrong. */
typedef int line_reader(void *context, char *line, struct error *error);

/* Hands over each line that is not blank. */
CHECKED int read_each_line(const char *path, line_reader *read, void *context, struct error *error);

#endif
