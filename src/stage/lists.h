/* The regions, names and tag values that records are looked up in. */
#ifndef BAMSIFT_STAGE_LISTS_H
#define BAMSIFT_STAGE_LISTS_H

#include "base/digits.h"
#include "record/fastq_tags.h"
#include "record/name_set.h"
#include "record/regions.h"

/* The engine builds them in the back end's memory, once it has the header. */
struct lists {
    struct regions regions, excluded_regions;
    struct name_set names, read_groups, library_groups, tag_values, tags;
    const uint8_t *renamings;
};

SHARED bool is_listed(const struct name_set *set, const uint8_t *text, uint32_t length)
{
    return name_set_find(set, text, length) != NOT_IN_SET;
}

SHARED bool name_is_listed(const struct name_set *set, const struct record *r)
{
    uint32_t length;
    const uint8_t *name = whole_name(r, &length);
    return is_listed(set, name, length);
}

/* Values are compared as text. Arrays and real numbers have none. */
SHARED bool tag_value_is_listed(const struct name_set *set, const uint8_t *tag, const uint8_t *end)
{
    enum { DIGITS_END = 16 };
    int64_t number;
    if (tag[TAG_TYPE] == 'A' || tag_text(tag))
        return is_listed(set, tag + TAG_VALUE,
                         tag_text(tag) ? tag_size(tag, end) - TAG_VALUE - 1 : 1);
    if (!tag_integer(tag, &number))
        return false;
    uint32_t words[8] = {0};
    char *digits_end = (char *)words + DIGITS_END;
    char *text = prepend_digits(digits_end, (uint32_t)(number < 0 ? -number : number));
    if (number < 0)
        *--text = '-';
    return is_listed(set, (const uint8_t *)text, (uint32_t)(digits_end - text));
}

/* Any value passes if there is no list. */
SHARED bool has_tag(const struct record *r, uint32_t name, const struct name_set *values)
{
    const uint8_t *tag = tag_find(r->tags, r->end, name);
    return tag && (!values->words || tag_value_is_listed(values, tag, r->end));
}

#endif
