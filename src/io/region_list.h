/* Regions as users give them: on the command line, or in a table. */
#ifndef BAMSIFT_IO_REGION_LIST_H
#define BAMSIFT_IO_REGION_LIST_H

#include <htslib/sam.h>

#include "base/error.h"
#include "record/regions.h"

/* One region, such as chr1:100-200. The contig is HTS_IDX_NOCOOR for * and HTS_IDX_START for a dot.
 */
CHECKED int parse_region(sam_hdr_t *header, const char *text, struct span *span,
                         struct error *error);

/* The next two join regions that overlap. The caller frees `spans`, whatever they return. */

/* This one also joins those that touch, as htslib does. */
CHECKED int regions_from_words(struct regions *regions, sam_hdr_t *header, char *const *words,
                               int count, struct error *error);

/* Lines of contig, start and end, plain or gzipped. Starts count from `origin`: 0 in BED. */
CHECKED int regions_from_table(struct regions *regions, sam_hdr_t *header, const char *path,
                               int origin, struct error *error);

/* A BED file's regions as it lists them, without those on contigs that the header lacks. */
struct named_regions {
    struct span *spans;
    size_t *names; /* for each, where its name begins in `text` */
    size_t count;
    kstring_t text;
};

/* Call named_regions_free whatever this returns. */
CHECKED int read_named_regions(struct named_regions *regions, sam_hdr_t *header, const char *path,
                               struct error *error);
void named_regions_free(struct named_regions *regions);

#endif
