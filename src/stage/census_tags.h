/* The tags that the reports read, and barcodes by cycle. */
#ifndef BAMSIFT_STAGE_CENSUS_TAGS_H
#define BAMSIFT_STAGE_CENSUS_TAGS_H

#include "stage/work.h"

/* The first of each name, or NULL. */
struct census_tags {
    const uint8_t *edits, *group, *gain;
    uint32_t group_length;
    bool has_barcode, has_strand;
};

SHARED uint32_t barcode_tag(uint32_t kind)
{
    return kind == 0   ? TAG_NAME('B', 'C')
           : kind == 1 ? TAG_NAME('C', 'R')
           : kind == 2 ? TAG_NAME('O', 'X')
                       : TAG_NAME('R', 'X');
}

SHARED bool is_barcode_tag(uint32_t name)
{
    return name == barcode_tag(0) || name == barcode_tag(1) || name == barcode_tag(2) ||
           name == barcode_tag(3);
}

SHARED uint32_t barcode_quality_tag(uint32_t kind)
{
    return kind == 0   ? TAG_NAME('Q', 'T')
           : kind == 1 ? TAG_NAME('C', 'Y')
           : kind == 2 ? TAG_NAME('B', 'Z')
                       : TAG_NAME('Q', 'X');
}

SHARED struct census_tags find_census_tags(const struct record *r)
{
    struct census_tags tags = {NULL, NULL, NULL, 0, false, false};
    for (struct tag_walk walk = tags_begin(r->tags, r->end); tags_next(&walk);) {
        if (walk.name == TAG_NAME('N', 'M') && !tags.edits) {
            tags.edits = walk.tag;
        } else if (walk.name == TAG_NAME('R', 'G') && !tags.group) {
            tags.group = tag_text(walk.tag);
            tags.group_length = walk.size - TAG_VALUE - 1;
        } else if (walk.name == TAG_NAME('y', 'g')) {
            tags.gain = walk.tag;
        } else if (is_strand_tag(walk.name)) {
            tags.has_strand = true;
        } else if (is_barcode_tag(walk.name)) {
            tags.has_barcode = true;
        }
    }
    return tags;
}

/* Returns the length, which is 0 if the tag is absent or not text. */
SHARED uint32_t find_text(const struct record *r, uint32_t name, const uint8_t **text)
{
    *text = tag_text(tag_find(r->tags, r->end, name));
    return *text ? text_length(*text, (uint32_t)(r->end - *text)) : 0;
}

SHARED uint32_t barcode_letter(uint32_t c)
{
    return c == 'A'   ? LETTER_A
           : c == 'C' ? LETTER_C
           : c == 'G' ? LETTER_G
           : c == 'T' ? LETTER_T
           : c == 'N' ? LETTER_N
                      : LETTER_OTHER;
}

SHARED void keep_earliest(uint64_t *earliest, uint32_t index, uint32_t value)
{
    keep_largest(earliest, ~((uint64_t)index << 32 | value));
}

/* Reports each tag's length, and its separator if it could set the one that is still open. */
SHARED void survey_barcodes(const struct work *work, uint32_t index)
{
    const struct census_work *census = &work->census;
    if (!(census->reads[index].uses & USE_BARCODES))
        return;
    struct record r = batch_record(&work->batch, index);
    for (uint32_t kind = 0; kind < N_BARCODE_TAGS; kind++) {
        const uint8_t *barcode;
        uint32_t length = find_text(&r, barcode_tag(kind), &barcode), at = 0;
        uint32_t longest = census->barcode_shapes[kind].length;
        if (length == 0 || length > (longest ? longest : (uint32_t)LONGEST_BARCODE))
            continue;
        keep_earliest(&census->status->barcode_lengths[kind], index, length);
        while (at < length && barcode_letter(barcode[at]) != LETTER_OTHER)
            at++;
        if (at < length)
            keep_earliest(&census->status->barcode_separators[kind], index, at);
    }
}

SHARED void count_barcode(const struct census_work *census, const struct record *r, uint32_t kind)
{
    const uint8_t *barcode, *qualities;
    uint32_t length = find_text(r, barcode_tag(kind), &barcode);
    uint64_t *table = census->barcodes[kind];
    if (length == 0 || length > census->barcode_shapes[kind].length)
        return;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t letter = barcode_letter(barcode[i]);
        if (letter != LETTER_OTHER)
            count_one(&table[i * BARCODE_COLUMNS + letter]);
        else if ((int32_t)i != census->barcode_shapes[kind].separator)
            return;
    }
    if (find_text(r, barcode_quality_tag(kind), &qualities) != length)
        return;
    for (uint32_t i = 0; i < length; i++)
        if (qualities[i] >= '!' && qualities[i] < 128)
            count_one(&table[i * BARCODE_COLUMNS + LETTER_N + 1 + qualities[i] - '!']);
}

SHARED void count_barcodes(const struct work *work, uint32_t index)
{
    if (!(work->census.reads[index].uses & USE_BARCODES))
        return;
    struct record r = batch_record(&work->batch, index);
    for (uint32_t kind = 0; kind < N_BARCODE_TAGS; kind++)
        if (work->census.barcodes[kind])
            count_barcode(&work->census, &r, kind);
}

#endif
