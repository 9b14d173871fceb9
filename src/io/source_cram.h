/* Inside the source: CRAM. */
#ifndef BAMSIFT_IO_SOURCE_CRAM_H
#define BAMSIFT_IO_SOURCE_CRAM_H

#include <htslib/cram.h>

#include "io/crai.h"
#include "io/source_bytes.h"

/* source_cram.c */
CHECKED int prepare_cram(struct source *source, struct error *error);
CHECKED int open_whole_cram(struct source *source, struct error *error);
/* Whether the slices can have decoders of their own. */
bool can_decode_side_by_side(const struct source *source);
/* If decoding may open a file that an @SQ UR names, gives a copy of the header without any. The
 * caller frees it, also after a failure. */
CHECKED int hide_locations(const struct source *source, sam_hdr_t **bare);
CHECKED int copy_contig_lengths(const sam_hdr_t *from, sam_hdr_t *to);
int share_of_threads(const struct source *source);
/* For any handle that decodes the source's records. */
CHECKED int limit_cram_fields(const struct source *source, htsFile *file);
CHECKED int check_cram_end(const struct source *source, bool after_empty_container,
                           struct error *error);

/* source_visits.c */
/* NULL if none can be read there. */
cram_container *read_container_at(const struct source *source, int64_t offset);
/* Call before any container has been read. */
CHECKED int check_crai_is_whole(const struct source *source, const struct crai *index,
                                struct error *error);
/* Adds to the visits, after all of which comes open_cram_regions. */
CHECKED int visit_slices(struct source *source, const struct crai *index, struct regions asked,
                         struct error *error);
CHECKED int open_cram_regions(struct source *source, struct error *error);

/* source_dealer.c */
struct dealer {
    cram_container *container; /* being dealt out */
    bool was_empty;            /* the last that was read, as the one that ends a file is */
    int32_t next_slice, end_slice;
    int32_t n_read;   /* bytes of its body */
    int32_t *bounds;  /* of its slices, in its body */
    size_t n_bounds;  /* that there is room for */
    kstring_t coding; /* what comes before them, and tells how they are coded */
};

/* Gives a container with the next slice alone, or NULL at the end. The caller closes it. */
CHECKED int deal_slice(struct source *source, struct dealer *dealer, bool as_whole_file,
                       hFILE **slice, struct error *cause);
/* Takes a slice that was dealt as a whole file back to its container. */
CHECKED int rewind_slice(hFILE *slice);
void dealer_free(struct dealer *dealer);

/* source_slices.c */
/* With one thread, the reading thread decodes, on the input's own handle. */
CHECKED int open_slices(struct source *source, int threads, struct error *error);
/* Gives BAM records, cut anywhere: `wanted` bytes, or fewer at the end. */
CHECKED int read_slices(struct source *source, uint8_t *to, size_t wanted, size_t *got,
                        struct error *error);
void close_slices(struct slices *slices);

#endif
