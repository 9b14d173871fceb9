/* SAM lines straight to and from packed records, with htslib's results. */
#ifndef BAMSIFT_RECORD_SAM_H
#define BAMSIFT_RECORD_SAM_H

#include <htslib/kstring.h>

#include "base/error.h"
#include "record/letters.h"
#include "record/view.h"

/* Appends the record's line. */
CHECKED int format_sam_line(const sam_hdr_t *header, const struct record *r, kstring_t *text,
                            struct error *error);

/* A record takes at most this many times the bytes of its line. */
enum { SAM_GROWTH = 2 };

struct sam_parser {
    sam_hdr_t *header;
    const uint8_t *end; /* of whole lines, which BUFFER_PADDING follows */
    /* The last contig that was looked up. */
    const uint8_t *name;
    uint32_t name_length;
    int32_t contig;
};

/* Appends the line's record to `out`, which must have room, and returns the next line. Returns NULL
 * for a line that is not plainly regular: htslib decides what to repair and what to refuse. */
const uint8_t *parse_regular_line(struct sam_parser *parser, const uint8_t *line, kstring_t *out);

#endif
