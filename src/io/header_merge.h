/* One header for several inputs, and the IDs that had to change for it. */
#ifndef BAMSIFT_IO_HEADER_MERGE_H
#define BAMSIFT_IO_HEADER_MERGE_H

#include <htslib/sam.h>

#include "base/error.h"
#include "record/renamings.h"

/* The error names the first contig that differs. */
CHECKED int compare_contigs(const sam_hdr_t *first, const char *first_name, const sam_hdr_t *other,
                            const char *other_name, struct error *error);

/* Adds the lines that `merged` lacks; both have been through header_parse. An ID that is taken by a
 * different line gets `number` as a suffix. The list of these, a struct renamings, is appended to
 * `renamings`. */
CHECKED int merge_header(sam_hdr_t *merged, sam_hdr_t *other, int number, kstring_t *renamings);

#endif
