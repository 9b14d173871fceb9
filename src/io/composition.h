/* What a stretch of the reference is made of. */
#ifndef BAMSIFT_IO_COMPOSITION_H
#define BAMSIFT_IO_COMPOSITION_H

#include "io/reference.h"
#include "record/regions.h"

struct composition {
    uint64_t gc, at, n;
};

/* Loads what it needs, and leaves out what the reference lacks. Any number of threads at a time. */
CHECKED int count_composition(struct reference *reference, struct span span,
                              struct composition *counts, struct error *error);

#endif
