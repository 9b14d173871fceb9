/* The sequences that reads are screened against, read from FASTA and indexed. */
#ifndef BAMSIFT_IO_SCREEN_H
#define BAMSIFT_IO_SCREEN_H

#include "align/seeds.h"
#include "io/name_list.h"

struct screen {
    struct seed_index index; /* in host memory */
    kstring_t bases, starts;
    struct words words;
    char **names;
};

/* Call screen_free whatever this returns. */
CHECKED int screen_read(struct screen *screen, const char *path, struct error *error);
CHECKED int screen_index(struct screen *screen, struct error *error);
void screen_free(struct screen *screen);

/* The sizes in bytes of the index's arrays, which the host pads. */
struct index_sizes {
    size_t bases, starts, buckets, entries;
};
struct index_sizes screen_sizes(const struct screen *screen);

#endif
