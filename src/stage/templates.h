/* Joining the records of a template. Each leaves a small note, and sorting the notes by a hash of
 * the name brings them together. What is decided then is left as a mark under each record's number,
 * for when the records come by again. */
#ifndef BAMSIFT_STAGE_TEMPLATES_H
#define BAMSIFT_STAGE_TEMPLATES_H

#include "stage/order.h"

/* A note's words: its header, its key, these facts, whatever its maker adds, and the name. */
enum { NOTE_KEY = 1, NOTE_FACTS = 2, NOTE_REST = 3 };

SHARED uint64_t noted_number(const uint64_t *note)
{
    return note[NOTE_FACTS] >> 17;
}

/* Whether the record met the condition that the note's maker cares about. */
SHARED bool noted_good(const uint64_t *note)
{
    return note[NOTE_FACTS] >> 16 & 1;
}

SHARED bool noted_flag(const uint64_t *note, uint32_t flags)
{
    return note[NOTE_FACTS] & flags;
}

SHARED bool noted_primary(const uint64_t *note)
{
    return !noted_flag(note, BAM_FSECONDARY | BAM_FSUPPLEMENTARY);
}

/* For two primaries of one template. */
SHARED bool noted_mates(const uint64_t *note, const uint64_t *other)
{
    const uint32_t ends = BAM_FREAD1 | BAM_FREAD2;
    uint32_t end = note[NOTE_FACTS] & ends, other_end = other[NOTE_FACTS] & ends;
    return noted_flag(note, BAM_FPAIRED) && noted_flag(other, BAM_FPAIRED) &&
           (end != other_end || end == 0 || end == ends);
}

/* Word `index` of a text, as it would be in a key. A text takes length / 8 + 1 of them. */
SHARED uint64_t text_word(const uint8_t *text, uint32_t length, uint32_t index)
{
    return swap_bytes(name_word(text, 8 * index, length));
}

SHARED uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
}

/* One hash for names that natural order takes for equal, and whose records it may interleave. */
SHARED uint64_t hash_natural_name(const uint8_t *name, uint32_t length)
{
    uint64_t hash = 1, word = 0;
    bool in_number = false;
    for (uint32_t i = 0; i < length; i++) {
        if (name[i] == '0' && !in_number)
            continue;
        in_number = is_digit(name[i]);
        word = word << 8 | name[i];
        if (word >> 56) {
            hash = hash_word(hash, word);
            word = 0;
        }
    }
    return hash_word(hash, word);
}

/* Returns the note with `n_added` words left to fill from NOTE_REST on, or NULL when sizing. */
SHARED uint64_t *add_note(struct item_maker *maker, uint32_t index, const struct record *r,
                          bool good, uint32_t n_added)
{
    const struct joining *joining = &maker->work->joining;
    uint32_t length = record_name_length(r);
    uint64_t *note = add_item(maker, NOTE_REST + n_added + length / 8 + 1, 1);
    if (!note)
        return NULL;
    note[NOTE_KEY] = joining->adjacent ? hash_natural_name(r->name, length)
                                       : hash_name(r->name, length) >> (64 - HASH_BITS);
    note[NOTE_FACTS] = (joining->first_record + index) << 17 | (uint64_t)good << 16 | r->flag;
    for (uint32_t i = 0; i <= length / 8; i++)
        note[NOTE_REST + n_added + i] = text_word(r->name, length, i);
    return note;
}

/* A walk over the notes that agree with the first from word `name` on. */
struct template_walk {
    const struct holding *holding;
    const uint64_t *first, *note;
    uint64_t key, next;
    uint32_t name;
};

SHARED bool same_template(const struct template_walk *walk, const uint64_t *note)
{
    if (note[0] != walk->first[0])
        return false;
    for (uint32_t i = walk->name; i < item_length(note); i++)
        if (note[i] != walk->first[i])
            return false;
    return true;
}

/* The walk is empty unless note `index` is its template's first. */
SHARED struct template_walk template_begin(const struct work *work, uint32_t index, uint32_t name)
{
    const struct holding *holding = &work->holding;
    const uint64_t *keys = holding->sorted.keys,
                   *note = item_words(sorted_handle(holding, index, 3));
    uint64_t place = holding->first + index;
    struct template_walk walk = {holding, note, NULL, keys[place], place, name};
    for (; place > 0 && keys[place - 1] == walk.key; place--) {
        if (same_template(&walk, item_words(holding->sorted.handles[place - 1]))) {
            walk.next = holding->n_sorted;
            break;
        }
    }
    return walk;
}

SHARED bool template_next(struct template_walk *walk)
{
    const struct holding *holding = walk->holding;
    while (walk->next < holding->n_sorted && holding->sorted.keys[walk->next] == walk->key) {
        walk->note = item_words(holding->sorted.handles[walk->next++]);
        if (walk->note == walk->first || same_template(walk, walk->note))
            return true;
    }
    return false;
}

SHARED void leave_mark(const struct work *work, uint64_t number, uint32_t mark)
{
    set_bits(&work->joining.marks[number / MARKS_IN_A_WORD],
             mark << number % MARKS_IN_A_WORD * MARK_BITS);
}

SHARED uint32_t mark_of(const struct work *work, uint32_t index)
{
    uint64_t number = work->joining.first_record + index;
    return work->joining.marks[number / MARKS_IN_A_WORD] >> number % MARKS_IN_A_WORD * MARK_BITS &
           ((1U << MARK_BITS) - 1);
}

#endif
