/* What a record that was read from FASTQ carries in tags that no BAM file can have. They come
 * before any others, and are never written as tags. */
#ifndef BAMSIFT_RECORD_FASTQ_TAGS_H
#define BAMSIFT_RECORD_FASTQ_TAGS_H

#include "record/view.h"

#define TAG_LONG_NAME TAG_NAME('@', 'n') /* text: all of a name that its field cannot hold */
#define TAG_TEXT TAG_NAME('@', 't')      /* an array of bytes: the record as it was read */

enum { LONGEST_BAM_NAME = 254, TEXT_TAG_HEAD = TAG_VALUE + 5 };

/* The name, which is terminated if it is a long one. */
SHARED const uint8_t *whole_name(const struct record *r, uint32_t *length)
{
    *length = record_name_length(r);
    if (*length < LONGEST_BAM_NAME || r->end - r->tags <= TAG_VALUE ||
        load_u16(r->tags) != TAG_LONG_NAME || !tag_text(r->tags) || !tag_size(r->tags, r->end))
        return r->name;
    *length = tag_size(r->tags, r->end) - TAG_VALUE - 1;
    return r->tags + TAG_VALUE;
}

#endif
