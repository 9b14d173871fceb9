/* One header for several inputs, and the IDs that had to change for it. */
#ifndef BAMSIFT_IO_HEADER_MERGE_H
#define BAMSIFT_IO_HEADER_MERGE_H

#include <htslib/kstring.h>

#include "base/error.h"
#include "record/view.h"

struct renaming {
    char **old_ids, **new_ids;
    int count;
};

struct renamings {
    struct renaming read_groups, programs;
};

/* The error names the first contig that differs. */
CHECKED int compare_contigs(const sam_hdr_t *first, const char *first_name, const sam_hdr_t *other,
                            const char *other_name, struct error *error);

/* Adds the lines that `merged` lacks. An ID that is taken by a different line gets `number` as a
 * suffix. Call renamings_free whatever this returns. */
CHECKED int merge_header(sam_hdr_t *merged, sam_hdr_t *other, int number,
                         struct renamings *renamings);
void renamings_free(struct renamings *renamings);

/* Gives the record with its new IDs. Like samtools merge, it puts RG and PG last. The result is
 * the record itself if that changes nothing, else in `room`; NULL for want of memory. */
const uint8_t *rename_record(const uint8_t *record, const struct renamings *renamings,
                             kstring_t *room);

#endif
