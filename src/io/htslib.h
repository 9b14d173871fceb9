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

/* Whether the user has given places to look for a CRAM's references before its @SQ UR. */
bool htslib_searches_by_checksum(void);
/* The file that htslib opens for an @SQ UR. */
const char *path_of_location(const char *location);

/* htslib follows a remote @SQ UR for any contig that the FASTA lacks. */
CHECKED int drop_remote_references(sam_hdr_t *header);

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
