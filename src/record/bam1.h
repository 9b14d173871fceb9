/* Conversion between packed records and htslib's bam1_t, for SAM and CRAM. */
#ifndef BAMSIFT_RECORD_BAM1_H
#define BAMSIFT_RECORD_BAM1_H

#include <htslib/kstring.h>

#include "base/error.h"
#include "record/view.h"

/* Appends `b` as BAM. Fails for what BAM cannot hold. */
CHECKED int pack_bam1(const bam1_t *b, kstring_t *out, struct error *error);

/* Fills `b` as bam_read1 would. Fails only for want of memory. */
CHECKED int unpack_bam1(const struct record *r, bam1_t *b);

#endif
