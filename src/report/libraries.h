/* The libraries of a header, and what marking duplicates found in each. */
#ifndef BAMSIFT_REPORT_LIBRARIES_H
#define BAMSIFT_REPORT_LIBRARIES_H

#include <htslib/sam.h>

#include "base/error.h"
#include "stage/joining.h"

struct json_t;

/* Library 0 is for the records that name none, and so is read group 0. */
struct libraries {
    uint32_t count, n_groups;
    char **names;
    struct library_counts *counts;
    struct name_set groups; /* numbered from 0, so one less than in `of_group` */
    uint32_t *of_group;
};

/* Call libraries_free whatever this returns. */
CHECKED int libraries_read(struct libraries *libraries, sam_hdr_t *header, struct error *error);
void libraries_free(struct libraries *libraries);

/* Adds the metrics of these libraries together to a JSON object. */
void add_library_metrics(struct json_t *metrics, const struct library_counts *counts,
                         uint32_t count);

#endif
