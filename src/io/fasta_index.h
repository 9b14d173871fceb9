/* Making the indexes of a reference. */
#ifndef BAMSIFT_IO_FASTA_INDEX_H
#define BAMSIFT_IO_FASTA_INDEX_H

#include "base/error.h"

/* Does nothing if the file has its .fai. Call it before htslib opens the reference: htslib writes
 * an index in place, where a part of one misleads jobs that run now and all that run later. */
CHECKED int fasta_index(const char *path, struct error *error);

#endif
