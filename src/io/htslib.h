/* Keeping htslib to this program's rules: one line for a failure, and no unasked downloads. */
#ifndef BAMSIFT_IO_HTSLIB_H
#define BAMSIFT_IO_HTSLIB_H

#include <htslib/sam.h>

#include "base/htslib_errors.h"
#include "io/output.h"

/* Call once, before any thread starts. */
void htslib_prepare(void);

/* All but nthreads. On an input, htslib's threads would take bytes that bamsift reads itself. On an
 * output, a second pool crashes it. A file that `has_references` is given no other. */
CHECKED int apply_format_options(htsFile *file, const hts_opt *options, bool has_references);

/* Removes @SQ UR fields, which htslib follows for any contig that it finds nowhere else. */
enum locations { REMOTE_LOCATIONS, ALL_LOCATIONS };
CHECKED int drop_locations(sam_hdr_t *header, enum locations which);

/* htslib waits for the disk whenever it flushes or closes a file, which can take longer than the
 * whole run. So what it has to write goes to a file in memory, and is copied from there. */
struct draft {
    int descriptor;
    char path[32];
};

CHECKED int draft_open(struct draft *draft, struct error *error);
/* Copies all but the last `left_out` bytes. `size` receives how many that was. */
CHECKED int draft_copy(const struct draft *draft, size_t left_out, struct output *output,
                       uint64_t *size, struct error *error);
/* A draft that is all zeros may be closed too. */
void draft_close(struct draft *draft);

#endif
