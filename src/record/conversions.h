/* Bisulfite turns C into T on the strand that was sequenced. Such a base is no error. */
#ifndef BAMSIFT_RECORD_CONVERSIONS_H
#define BAMSIFT_RECORD_CONVERSIONS_H

#include "record/bases.h"
#include "record/view.h"

/* The reference base that a read may show converted, which is 0 for an ordinary read. */
enum conversion { NO_CONVERSION = 0, C_TO_T = BASE_C, G_TO_A = BASE_G };

SHARED uint32_t converted_base(uint32_t conversion)
{
    return conversion == C_TO_T ? BASE_T : BASE_A;
}

SHARED bool is_conversion(uint32_t conversion, uint32_t read, uint32_t reference)
{
    return conversion && reference == conversion && read == converted_base(conversion);
}

/* Bismark's or bwa-meth's. */
SHARED bool is_strand_tag(uint32_t name)
{
    return name == TAG_NAME('X', 'G') || name == TAG_NAME('Y', 'D');
}

SHARED enum conversion record_conversion(const struct record *r)
{
    for (struct tag_walk walk = tags_begin(r->tags, r->end); tags_next(&walk);) {
        if (!is_strand_tag(walk.name))
            continue;
        bool bismark = walk.name == TAG_NAME('X', 'G');
        if (walk.tag[TAG_TYPE] != 'Z' || walk.size != TAG_VALUE + (bismark ? 3 : 2))
            continue;
        uint32_t value = load_u16(walk.tag + TAG_VALUE);
        if (value == (bismark ? TAG_NAME('C', 'T') : 'f'))
            return C_TO_T;
        if (value == (bismark ? TAG_NAME('G', 'A') : 'r'))
            return G_TO_A;
    }
    return NO_CONVERSION;
}

#endif
