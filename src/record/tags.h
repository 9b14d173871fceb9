/* Reading and writing a record's optional fields. A tag is addressed by its first byte. */
#ifndef BAMSIFT_RECORD_TAGS_H
#define BAMSIFT_RECORD_TAGS_H

#include "base/portable.h"

#define TAG_NAME(first, second) ((uint32_t)(first) | (uint32_t)(second) << 8)

enum { TAG_TYPE = 2, TAG_VALUE = 3 };

/* 0 for a type that has no fixed size, or does not exist. */
SHARED uint32_t tag_type_size(uint32_t type)
{
    switch (type) {
    case 'A':
    case 'c':
    case 'C':
        return 1;
    case 's':
    case 'S':
        return 2;
    case 'i':
    case 'I':
    case 'f':
        return 4;
    case 'd':
        return 8;
    default:
        return 0;
    }
}

/* The distance to the first NUL, or at least `most` if there is none before that. */
SHARED uint32_t text_length(const uint8_t *text, uint32_t most)
{
    const uint64_t ones = 0x0101010101010101;
    for (uint32_t length = 0; length < most; length += 8) {
        uint64_t word = load_u64(text + length), zeros = (word - ones) & ~word & ones << 7;
        if (zeros)
            return length + (uint32_t)trailing_zeros(zeros) / 8;
    }
    return most;
}

/* The whole tag's size, or 0 if it is malformed or runs past `end`. */
SHARED uint32_t tag_size(const uint8_t *tag, const uint8_t *end)
{
    uint32_t room = (uint32_t)(end - tag), type = tag[TAG_TYPE];
    if (room <= TAG_VALUE)
        return 0;
    /* For the commonest type, the next tag's place need not wait for a table. */
    if (type == 'C')
        return TAG_VALUE + 1;
    uint64_t size =
        type == 'Z' || type == 'H' ? text_length(tag + TAG_VALUE, room) + 1 : tag_type_size(type);
    if (type == 'B' && tag_type_size(tag[TAG_VALUE]))
        size = 5 + (uint64_t)tag_type_size(tag[TAG_VALUE]) * load_u32(tag + TAG_VALUE + 1);
    return size && size <= room - TAG_VALUE ? (uint32_t)size + TAG_VALUE : 0;
}

struct tag_walk {
    const uint8_t *tag, *end;
    uint32_t name, size;
};

SHARED struct tag_walk tags_begin(const uint8_t *tags, const uint8_t *end)
{
    struct tag_walk walk = {tags, end, 0, 0};
    return walk;
}

/* Stops at the end, or short of it at a malformed tag. */
SHARED bool tags_next(struct tag_walk *walk)
{
    walk->tag += walk->size;
    walk->name = load_u16(walk->tag);
    walk->size = tag_size(walk->tag, walk->end);
    return walk->size > 0;
}

SHARED bool tags_valid(const uint8_t *tags, const uint8_t *end)
{
    struct tag_walk walk = tags_begin(tags, end);
    while (tags_next(&walk))
        continue;
    return walk.tag == end;
}

SHARED const uint8_t *tag_find(const uint8_t *tags, const uint8_t *end, uint32_t name)
{
    for (struct tag_walk walk = tags_begin(tags, end); tags_next(&walk);)
        if (walk.name == name)
            return walk.tag;
    return NULL;
}

/* False if the type is not an integer's. */
SHARED bool integer_at(const uint8_t *bytes, uint32_t type, int64_t *value)
{
    uint32_t bits = load_u32(bytes);
    switch (type) {
    case 'c':
        *value = (int64_t)(bits & 0x7f) - (bits & 0x80);
        return true;
    case 'C':
        *value = (uint8_t)bits;
        return true;
    case 's':
        *value = (int16_t)bits;
        return true;
    case 'S':
        *value = (uint16_t)bits;
        return true;
    case 'i':
        *value = (int32_t)bits;
        return true;
    case 'I':
        *value = bits;
        return true;
    default:
        return false;
    }
}

/* False if the tag is absent or not an integer. */
SHARED bool tag_integer(const uint8_t *tag, int64_t *value)
{
    return tag && integer_at(tag + TAG_VALUE, tag[TAG_TYPE], value);
}

/* NULL if the tag is absent or not text. */
SHARED const uint8_t *tag_text(const uint8_t *tag)
{
    return tag && (tag[TAG_TYPE] == 'Z' || tag[TAG_TYPE] == 'H') ? tag + TAG_VALUE : NULL;
}

/* Output that is only measured while `bytes` is NULL, so that one function sizes and writes. */
struct writer {
    uint8_t *bytes;
    uint64_t size;
};

SHARED void write_byte(struct writer *out, uint32_t byte)
{
    if (out->bytes)
        out->bytes[out->size] = (uint8_t)byte;
    out->size++;
}

SHARED void write_tag(struct writer *out, uint32_t name, uint32_t type, uint32_t bits)
{
    write_byte(out, name);
    write_byte(out, name >> 8);
    write_byte(out, type);
    for (uint32_t i = 0; i < tag_type_size(type); i++)
        write_byte(out, bits >> 8 * i);
}

/* In the narrowest type, as htslib would store it from SAM. */
SHARED void write_count_tag(struct writer *out, uint32_t name, uint32_t count)
{
    if (count <= UINT8_MAX)
        write_tag(out, name, 'C', count);
    else
        write_tag(out, name, count <= UINT16_MAX ? 'S' : 'I', count);
}

SHARED void write_float_tag(struct writer *out, uint32_t name, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    write_tag(out, name, 'f', bits);
}

#endif
