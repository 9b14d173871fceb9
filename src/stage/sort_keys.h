/* samtools' sort orders, as keys that compare word by word. */
#ifndef BAMSIFT_STAGE_SORT_KEYS_H
#define BAMSIFT_STAGE_SORT_KEYS_H

#include "record/fastq_tags.h"

enum sort_order { SORT_NONE, SORT_COORDINATE, SORT_NAME, SORT_NAME_ASCII };

struct ordering {
    enum sort_order by;
    uint32_t tag;     /* that comes before it, or 0 */
    bool keeps_ties;  /* records of one name stay in their order, whatever their flags */
    bool parts_names; /* that SORT_NAME ties, such as r9 and r09, so that mates are adjacent */
};

enum { COORDINATE_POSITION_BITS = 33 };

#define is_coordinate_order(order) ((order).by == SORT_COORDINATE && !(order).tag)

/* Contig (none last), position, then forward before reverse. */
SHARED uint64_t coordinate_key(const uint8_t *record, int32_t n_contigs)
{
    int32_t contig = load_i32(record + AT_CONTIG);
    return (uint64_t)(contig < 0 ? n_contigs : contig) << COORDINATE_POSITION_BITS |
           (uint64_t)(load_u32(record + AT_POSITION) + 1) << 1 |
           !!(load_u16(record + AT_FLAG) & BAM_FREVERSE);
}

/* Fills words from the top. They are only counted while `words` is NULL. */
struct key_writer {
    uint64_t *words;
    uint64_t pending;
    uint32_t size;
};

SHARED void put_key_byte(struct key_writer *key, uint32_t byte)
{
    key->pending = key->pending << 8 | byte;
    if (++key->size % 8 == 0 && key->words)
        key->words[key->size / 8 - 1] = key->pending;
}

SHARED void put_key_word(struct key_writer *key, uint64_t word)
{
    for (int shift = 56; shift >= 0; shift -= 8)
        put_key_byte(key, word >> shift & 0xff);
}

SHARED void put_key_text(struct key_writer *key, const uint8_t *text)
{
    do
        put_key_byte(key, *text);
    while (*text++);
}

SHARED bool is_digit(uint32_t byte)
{
    return byte - '0' < 10;
}

/* A run of digits becomes its length without leading zeros, and then the digits, two to a byte. The
 * length is itself written as a digit, to keep the run's place among other characters. Returns
 * whether any zeros were left out. */
SHARED bool put_natural_name(struct key_writer *key, const uint8_t *name)
{
    for (bool padded = false;;) {
        for (; !is_digit(*name); name++) {
            put_key_byte(key, *name);
            if (*name == '\0')
                return padded;
        }
        padded |= *name == '0';
        while (*name == '0')
            name++;
        uint32_t length = 0;
        while (is_digit(name[length]))
            length++;
        put_key_byte(key, '0' + MIN_OF(length, 9));
        if (length >= 9)
            put_key_byte(key, length);
        for (uint32_t i = 0; i < length; i += 2)
            put_key_byte(key, (name[i] & 15U) << 4 | (i + 1 < length ? name[i + 1] & 15U : 0));
        name += length;
    }
}

/* Integers and floats compare with each other by value, which a double holds exactly. */
SHARED uint64_t number_key(const uint8_t *tag)
{
    uint64_t bits = load_u64(tag + TAG_VALUE);
    int64_t integer;
    float narrow;
    double value;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&value, &bits, sizeof value);
    value = tag_integer(tag, &integer) ? (double)integer : tag[TAG_TYPE] == 'f' ? narrow : value;
    value += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* No tag, then characters, arrays (which all tie), text and numbers. */
SHARED void put_tag_value(struct key_writer *key, const uint8_t *tag)
{
    if (!tag || tag[TAG_TYPE] == 'B') {
        put_key_byte(key, tag ? 'B' : 0);
    } else if (tag[TAG_TYPE] == 'A') {
        put_key_byte(key, 'A');
        put_key_byte(key, tag[TAG_VALUE]);
    } else if (tag_text(tag)) {
        put_key_byte(key, 'H');
        put_key_text(key, tag + TAG_VALUE);
    } else {
        put_key_byte(key, 'c');
        put_key_word(key, number_key(tag));
    }
}

/* Returns the key's length, and writes it unless `words` is NULL. The name must be terminated. */
SHARED uint32_t write_sort_key(uint64_t *words, const struct record *r, struct ordering order,
                               int32_t n_contigs)
{
    struct key_writer key = {words, 0, 0};
    if (order.tag)
        put_tag_value(&key, tag_find(r->tags, r->end, order.tag));
    if (order.by == SORT_COORDINATE) {
        put_key_word(&key, coordinate_key(r->start, n_contigs));
    } else {
        uint32_t length, flag = order.keeps_ties ? 0 : r->flag;
        const uint8_t *name = whole_name(r, &length);
        bool padded = order.by == SORT_NAME && put_natural_name(&key, name);
        if (order.by != SORT_NAME || (order.parts_names && padded))
            put_key_text(&key, name);
        else if (order.parts_names)
            put_key_byte(&key, 0);
        put_key_byte(&key, (flag & (BAM_FREAD1 | BAM_FREAD2)) | (flag & BAM_FSECONDARY ? 2 : 0) |
                               (flag & BAM_FSUPPLEMENTARY ? 1 : 0));
    }
    while (key.size % 8)
        put_key_byte(&key, 0);
    return key.size / 8;
}

#endif
