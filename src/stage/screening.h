/* What the passes of --screen see. */
#ifndef BAMSIFT_STAGE_SCREENING_H
#define BAMSIFT_STAGE_SCREENING_H

#include "align/seeds.h"

struct screen_rules {
    bool wanted, keeps_hits, keeps_unscreened;
};

/* How far the search for one read has come. */
struct search {
    uint64_t best;       /* the least place that was confirmed, inverted; 0 for none */
    uint64_t last_cell;  /* that was proposed */
    uint32_t seed, skip; /* the next to be looked up, and its entries already seen */
};

/* In place of the sequence that a read hit. */
enum { NO_HIT = -1, NOT_SCREENED = -2, TOO_SHORT_TO_SCREEN = -3 };

struct screening {
    struct seed_index index;
    struct search *searches;
    uint64_t *places; /* of each pair */
    uint32_t quota;   /* of pairs for a read in this round */
    int32_t *hits;
};

#endif
