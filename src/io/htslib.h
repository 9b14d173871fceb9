/* Keeping htslib to this program's rules: one line for a failure, and no unasked downloads. */
#ifndef BAMSIFT_IO_HTSLIB_H
#define BAMSIFT_IO_HTSLIB_H

#include <htslib/sam.h>

#include "base/error.h"

/* Call once, before any thread starts. */
void htslib_prepare(void);

/* Why an htslib call has just failed: the error that it logged, or else errno's text. */
const char *htslib_cause(void);

/* htslib follows a remote @SQ UR for any contig that the FASTA lacks. */
CHECKED int drop_remote_references(sam_hdr_t *header);

#endif
