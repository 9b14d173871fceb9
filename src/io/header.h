/* Reading the header of a BAM, SAM or CRAM file, within limits. */
#ifndef BAMSIFT_IO_HEADER_H
#define BAMSIFT_IO_HEADER_H

#include <htslib/sam.h>

#include "base/error.h"

/* `name` is the file's, for messages. The caller destroys the header, whatever this returns. */
CHECKED int header_read(htsFile *file, const char *name, sam_hdr_t **header, struct error *error);

/* htslib parses a header at the first look-up, where a failure reads as an absent line. */
CHECKED int header_parse(sam_hdr_t *header, const char *name, struct error *error);

#endif
