/* What the passes that join a template's records are given. */
#ifndef BAMSIFT_STAGE_JOINING_H
#define BAMSIFT_STAGE_JOINING_H

#include "record/name_set.h"

enum pair_mode { PAIRS_EACH, PAIRS_BOTH, PAIRS_EITHER };

struct duplicate_options {
    bool mark;
    uint32_t barcode_tag;      /* or 0 */
    uint32_t optical_distance; /* or 0 */
};

enum { LIBRARY_BITS = 20, MOST_LIBRARIES = 1 << LIBRARY_BITS };

/* The records of one template, when mates are joined as they go by. */
enum { MOST_HELD_BACK = 128 << 20 };

/* A pair counts once. */
struct library_counts {
    uint64_t pairs, singles, duplicate_pairs, duplicate_singles, optical_pairs;
};

struct joining {
    uint64_t first_record;  /* the number of the batch's first */
    uint32_t *marks;        /* MARK_BITS for each record */
    bool adjacent;          /* notes are taken in the input's order, unsorted */
    bool seeks_barcode;     /* no read with the barcode tag has been met yet */
    struct name_set groups; /* these three are as in struct libraries */
    const uint32_t *library_of_group;
    struct library_counts *libraries;
};

enum { MARK_BITS = 2, MARKS_IN_A_WORD = 32 / MARK_BITS };

#endif
