/* The index files that lie beside an input. */
#ifndef BAMSIFT_IO_INDEX_FILES_H
#define BAMSIFT_IO_INDEX_FILES_H

#include "io/crai.h"
#include "io/source.h"

/* NULL if none can be read. htslib warns of one that is older than the input. */
hts_idx_t *source_load_index(const struct source *source);
CHECKED int source_load_crai(const struct source *source, struct crai *index, struct error *error);

#endif
