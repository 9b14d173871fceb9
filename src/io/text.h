/* A large text file or pipe, gzipped or not, taken in chunks of whole lines or a line at a time. */
#ifndef BAMSIFT_IO_TEXT_H
#define BAMSIFT_IO_TEXT_H

#include <htslib/bgzf.h>
#include <htslib/kstring.h>
#include <stdbool.h>

#include "base/streams.h"

/* Each of its lines ends in a newline, and BUFFER_PADDING bytes follow the last. */
struct text_chunk {
    const char *start, *end;
    bool last;
    bool overlong;         /* the line after these is too long, and the text ends there */
    uint64_t first, until; /* of a plain file: its lines are those that begin between these */
    kstring_t memory;
};

struct text {
    const char *name;
    size_t longest_line;
    int descriptor; /* of a plain file, whose chunks are read in parallel; else -1 */
    BGZF *stream;
    uint64_t size; /* of the file as it is stored, or 0 for a pipe */
    uint64_t offset;
    kstring_t unfinished; /* a line of the stream that the next chunk completes */

    struct text_chunk current; /* for text_next_line */
    uint64_t line;             /* the number of the one that it last gave */
};

/* "-" is standard input. The text needs closing even after a failure. */
CHECKED int text_open(struct text *text, const struct relay *relay, const char *path,
                      size_t longest_line, bool may_be_empty, struct error *error);
void text_close(struct text *text);

/* Chunks are claimed in order. They may then be loaded by any threads at once. */
CHECKED int text_claim(struct text *text, size_t size, struct text_chunk *chunk,
                       struct error *error);
CHECKED int text_load(const struct text *text, struct text_chunk *chunk, struct error *error);
/* Describes the line after an overlong chunk's. */
int text_refuse_line(const struct text *text, struct error *error);

/* A line of a chunk ends in a newline, a carriage return, or both. */
const char *line_end(const char *at);

static inline const char *line_after(const char *end)
{
    return end + 1 + (end[0] == '\r' && end[1] == '\n');
}

struct line {
    const char *start;
    size_t length;
};

/* Gives the next line that is not blank, without white space at its ends; at the end, its start is
 * NULL. It lasts until the next call, and is followed as a chunk's lines are. */
CHECKED int text_next_line(struct text *text, struct line *line, struct error *error);

/* For a message: a printable character in quotes, or else its number. */
const char *quote_character(char character, char buffer[64]);

#endif
