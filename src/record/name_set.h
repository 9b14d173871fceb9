/* A set of names, each with a number, in one block of memory that either device can search. */
#ifndef BAMSIFT_RECORD_NAME_SET_H
#define BAMSIFT_RECORD_NAME_SET_H

#include "base/portable.h"

enum { NOT_IN_SET = -1 };

/* The words begin with mask + 1 slots, each 0 or the place of an entry: a name's number, its
 * length, and its bytes. */
struct name_set {
    const uint32_t *words; /* NULL for an empty set */
    uint32_t mask;
    size_t size; /* in bytes */
};

SHARED uint64_t name_word(const uint8_t *name, uint32_t at, uint32_t length)
{
    uint64_t word = load_u64(name + at);
    return length - at < 8 ? word & ~(UINT64_MAX << 8 * (length - at)) : word;
}

SHARED uint64_t hash_name(const uint8_t *name, uint32_t length)
{
    uint64_t hash = length;
    for (uint32_t at = 0; at < length; at += 8) {
        hash = (hash ^ name_word(name, at, length)) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    hash *= 0xbf58476d1ce4e5b9;
    return hash ^ hash >> 32;
}

SHARED bool names_equal(const uint8_t *a, const uint8_t *b, uint32_t length)
{
    for (uint32_t at = 0; at < length; at += 8)
        if (name_word(a, at, length) != name_word(b, at, length))
            return false;
    return true;
}

/* The slot that holds the name, or the empty one where it belongs. */
SHARED uint32_t name_set_slot(const struct name_set *set, const uint8_t *name, uint32_t length)
{
    uint32_t slot = (uint32_t)hash_name(name, length) & set->mask;
    for (; set->words[slot]; slot = (slot + 1) & set->mask) {
        const uint32_t *entry = set->words + set->words[slot];
        if (entry[1] == length && names_equal((const uint8_t *)(entry + 2), name, length))
            break;
    }
    return slot;
}

SHARED int32_t name_set_find(const struct name_set *set, const uint8_t *name, uint32_t length)
{
    uint32_t place = set->words ? set->words[name_set_slot(set, name, length)] : 0;
    return place ? (int32_t)set->words[place] : NOT_IN_SET;
}

/* Numbers the names by their places in the list; a repeated one keeps its first. Fails only for
 * want of memory, or past 16 GB. The caller frees `words`. */
__attribute__((warn_unused_result)) int name_set_build(struct name_set *set, char *const *names,
                                                       size_t count);

#endif
