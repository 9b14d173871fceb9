/* What the passes that write FASTQ see. */
#ifndef BAMSIFT_STAGE_SPELLING_H
#define BAMSIFT_STAGE_SPELLING_H

#include "base/portable.h"

enum outlet {
    OUTLET_FIRST,
    OUTLET_SECOND,
    OUTLET_SINGLETONS,
    N_OUTLETS,
    OUTLET_LATER = N_OUTLETS, /* once the records that are left over have been sorted by name */
    OUTLET_NONE,
};

struct spelling {
    uint8_t mate_outlets[2];
    uint8_t lone_outlets[2]; /* of an unpaired read, and of one whose mate is not beside it */
    bool from_text;          /* that they kept from FASTQ, whose mates are in step already */
    bool numbers_mates;      /* with /1 and /2 */

    uint8_t *outlets;  /* for each record */
    uint32_t *offsets; /* the batch's, with each pair's first read first */
    uint32_t outlet;   /* that is being written */
};

#endif
