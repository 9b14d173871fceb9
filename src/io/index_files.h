/* The index files that lie beside an input. */
#ifndef BAMSIFT_IO_INDEX_FILES_H
#define BAMSIFT_IO_INDEX_FILES_H

#include "io/output.h"
#include "io/source.h"

/* NULL if none can be read. htslib warns of one that is older than the input. */
hts_idx_t *source_load_index(const struct source *source);

/* Keeps outputs from being written over any index of the input at `path`. */
CHECKED int protect_indexes(struct outputs *outputs, const char *path, struct error *error);

#endif
