/* Finding the records in FASTQ text. */
#ifndef BAMSIFT_FASTQ_FRAME_H
#define BAMSIFT_FASTQ_FRAME_H

#include "base/error.h"
#include "base/portable.h"

/* Where a record's parts lie in the text. Lines are measured without white space at their ends. */
struct frame {
    uint32_t start, title_size; /* of its first line, @ included */
    uint32_t bases, qualities, length;
    uint32_t end; /* past its last line break, if it has one */
    bool wrapped; /* its bases or its qualities take several lines */
};

struct frames {
    struct frame *frame;
    uint32_t count, capacity;
    uint32_t end;     /* where the walk stopped */
    const char *flaw; /* of the record there; NULL if the text just runs out */
};

/* Walks from `from` for as long as it finds whole records. `final` says that no more text follows.
 */
CHECKED int frame_records(const char *text, uint32_t from, uint32_t size, bool final,
                          struct frames *frames, struct error *error);

/* Where a record seems to begin in text that was cut anywhere, or `size` if none does. */
uint32_t guess_record_start(const char *text, uint32_t size);

/* Copies the first `length` letters of wrapped lines. */
void unwrap_lines(const char *text, uint32_t length, char *letters);

#endif
