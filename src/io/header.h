/* Reading the header of a BAM, SAM or CRAM file, within limits. */
#ifndef BAMSIFT_IO_HEADER_H
#define BAMSIFT_IO_HEADER_H

#include <htslib/sam.h>

#include "base/error.h"
#include "record/name_set.h"

/* htslib inflates a CRAM's header as it opens the file, so its stated size is checked before. */
CHECKED int header_check_cram(struct hFILE *stream, const htsFormat *format, const char *name,
                              struct error *error);

/* `name` is the file's, for messages. The caller destroys the header, whatever this returns. */
CHECKED int header_read(htsFile *file, const char *name, sam_hdr_t **header, struct error *error);

/* htslib parses a header at the first look-up, where a failure reads as an absent line. */
CHECKED int header_parse(sam_hdr_t *header, const char *name, struct error *error);

/* A copy that keeps only the listed read groups, or only the others. NULL if htslib fails. */
sam_hdr_t *header_with_read_groups(sam_hdr_t *header, const struct name_set *listed, bool keep);

#endif
