/* Marking duplicates as samtools markdup does after fixmate. Records are joined by name; each
 * template then leaves a note under its place, and sorting those puts the best one first. */
#ifndef BAMSIFT_STAGE_DUPLICATES_H
#define BAMSIFT_STAGE_DUPLICATES_H

#include "stage/templates.h"

/* What a record's note adds. The read group counts as part of its name. */
enum { READ_START = NOTE_REST, READ_END, READ_RANK, READ_POOL, READ_GROUP, READ_NAME };

/* A place note's key. Its payload is the numbers of the records to mark if it loses. */
enum { PLACE_END = 1, PLACE_POOL, PLACE_MATE, PLACE_RANK, PLACE_TIE };

/* In the top bits of PLACE_MATE, so that any end of a pair comes before the single reads there. */
enum place_kind { PLACE_OF_PAIR, PLACE_TAKEN, PLACE_OF_SINGLE, PLACE_ON_TILE };

enum { KIND_SHIFT = 62, LIBRARY_SHIFT = 64 - LIBRARY_BITS, LOWEST_COUNTED_QUALITY = 15 };

/* Contig, position with room for clips on either side, and a free bit for the strand. */
SHARED uint64_t end_key(int32_t contig, int64_t position)
{
    const int64_t middle = (int64_t)1 << 32;
    return (uint64_t)contig << 34 | (uint64_t)clamp_i64(middle + position, 0, 2 * middle - 1) << 1;
}

/* The clipped bases met from one end of the CIGAR, stepping by `step` bytes. */
SHARED int64_t clipped_from(const uint8_t *op, int step, uint32_t n_ops)
{
    int64_t clipped = 0;
    for (; n_ops--; op += step) {
        uint32_t word = load_u32(op);
        if (bam_cigar_op(word) != BAM_CSOFT_CLIP && bam_cigar_op(word) != BAM_CHARD_CLIP)
            break;
        clipped += bam_cigar_oplen(word);
    }
    return clipped;
}

SHARED uint32_t quality_score(const struct record *r)
{
    const uint64_t ones = 0x0101010101010101, tops = ones << 7, evens = 0x00ff00ff00ff00ff;
    uint64_t score = 0;
    for (uint32_t at = 0; at < r->length; at += 8) {
        uint64_t word = name_word(r->qualities, at, r->length);
        word &= (((((word | tops) - LOWEST_COUNTED_QUALITY * ones) | word) & tops) >> 7) * 0xff;
        score += ((word & evens) + (word >> 8 & evens)) * 0x0001000100010001 >> 48;
    }
    return saturate_u32(score);
}

/* 0 if the tag is absent. A number is hashed by value, whatever its width. */
SHARED uint64_t hash_tag(const struct record *r, uint32_t name)
{
    const uint8_t *tag = name ? tag_find(r->tags, r->end, name) : NULL;
    int64_t value;
    if (tag_integer(tag, &value))
        return hash_word(1, (uint64_t)value);
    return tag ? hash_name(tag + TAG_VALUE, tag_size(tag, r->end) - TAG_VALUE - !!tag_text(tag))
               : 0;
}

/* From 1, or 0 if it has none that the header lists. */
SHARED uint32_t read_group_of(const struct record *r, const struct name_set *groups)
{
    const uint8_t *id = tag_text(tag_find(r->tags, r->end, TAG_NAME('R', 'G')));
    return id ? (uint32_t)(name_set_find(groups, id, text_length(id, (uint32_t)(r->end - id))) + 1)
              : 0;
}

SHARED void note_ends(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    struct item_maker maker = items_begin(work, index);
    bool placed = record_is_primary(&r) && record_is_aligned(&r);
    uint64_t *note = add_note(&maker, index, &r, placed, READ_NAME - NOTE_REST);
    if (note) {
        note[READ_GROUP] = read_group_of(&r, &work->joining.groups);
        note[READ_START] = note[READ_END] = note[READ_RANK] = note[READ_POOL] = 0;
    }
    if (note && placed) {
        const uint8_t *last_op = r.cigar + 4 * (size_t)(r.n_cigar - 1);
        note[READ_START] = end_key(r.contig, r.position - clipped_from(r.cigar, 4, r.n_cigar));
        note[READ_END] =
            end_key(r.contig, record_end_position(&r) - 1 + clipped_from(last_op, -4, r.n_cigar));
        note[READ_RANK] = (uint64_t)quality_score(&r) << 32 | (uint32_t)r.position;
        uint64_t barcode = hash_tag(&r, work->recipe.duplicates.barcode_tag);
        note[READ_POOL] = (uint64_t)work->joining.library_of_group[note[READ_GROUP]]
                              << LIBRARY_SHIFT |
                          barcode >> LIBRARY_BITS;
        if (barcode && work->joining.seeks_barcode)
            keep_largest(&work->status->any_barcode, 1);
    }
    items_end(&maker, index);
}

SHARED uint64_t five_prime_key(const uint64_t *note)
{
    return noted_flag(note, BAM_FREVERSE) ? note[READ_END] | 1 : note[READ_START];
}

SHARED bool competes(const uint64_t *note)
{
    return note && noted_good(note) && !noted_flag(note, BAM_FQCFAIL);
}

/* Where a pair or a single read lies. */
struct place {
    uint64_t end, pool, mate;
};

SHARED uint64_t *add_place(struct item_maker *maker, struct place place, enum place_kind kind,
                           uint32_t n_ranking, uint64_t n_numbers)
{
    uint64_t *note = add_item(maker, PLACE_RANK + n_ranking + n_numbers, PLACE_MATE + n_ranking);
    if (note) {
        note[PLACE_END] = place.end;
        note[PLACE_POOL] = place.pool;
        note[PLACE_MATE] = (uint64_t)kind << KIND_SHIFT | place.mate;
    }
    return note;
}

/* A template's first primary, its mate if it has one, and how many records share their verdict. */
struct family {
    struct template_walk start;
    const uint64_t *read, *mate;
    uint64_t n_members;
};

/* A primary that failed QC is never marked, and a surplus one is judged by itself. */
SHARED bool follows_family(const struct family *family, const uint64_t *note)
{
    return !noted_good(note) || (competes(note) && (note == family->read || note == family->mate));
}

SHARED struct family gather_family(struct template_walk start)
{
    struct family family = {start, NULL, NULL, 0};
    for (struct template_walk walk = start; template_next(&walk);) {
        if (noted_good(walk.note) && !family.read)
            family.read = walk.note;
        else if (noted_good(walk.note) && !family.mate && noted_mates(family.read, walk.note))
            family.mate = walk.note;
        family.n_members += follows_family(&family, walk.note);
    }
    return family;
}

SHARED void list_members(const struct family *family, uint64_t *numbers)
{
    for (struct template_walk walk = family->start; template_next(&walk);)
        if (follows_family(family, walk.note))
            *numbers++ = noted_number(walk.note);
}

/* The best score wins, and then the first in coordinate order. Returns its payload. */
SHARED uint64_t *place_single(struct item_maker *maker, const uint64_t *read, uint64_t n_members)
{
    struct place place = {five_prime_key(read), read[READ_POOL], 0};
    uint64_t *note = add_place(maker, place, PLACE_OF_SINGLE, 2, n_members);
    if (!note)
        return NULL;
    note[PLACE_RANK] = read[READ_RANK] ^ (uint64_t)UINT32_MAX << 32;
    note[PLACE_TIE] = noted_number(read);
    return note + PLACE_TIE + 1;
}

SHARED uint32_t name_byte(const uint64_t *name, uint32_t index)
{
    return name[index / 8] >> (56 - 8 * (index % 8)) & 0xff;
}

/* False if no digit is there. */
SHARED bool read_coordinate(const uint64_t *name, uint32_t at, uint64_t *value)
{
    bool found = is_digit(name_byte(name, at));
    for (*value = 0; is_digit(name_byte(name, at)); at++)
        *value = saturate_u32(*value * 10 + name_byte(name, at) - '0');
    return found;
}

/* Illumina's names end in tile:x:y, perhaps with a UMI after them, and have 4, 5, 7 or 8 fields.
 * A copy is compared with several before it, so those of one place and tile stay together. */
SHARED void place_on_tile(struct item_maker *maker, struct place place, const uint64_t *name)
{
    uint32_t n_colons = 0, at_x = 0, at_y = 0;
    uint64_t tile = 1, x, y;
    for (uint32_t i = 0; name_byte(name, i); i++) {
        if (name_byte(name, i) == ':' && ++n_colons <= 6) {
            at_x = at_y;
            at_y = i + 1;
        }
    }
    if (n_colons < 3 || n_colons == 5 || n_colons > 7 || !read_coordinate(name, at_x, &x) ||
        !read_coordinate(name, at_y, &y))
        return;
    uint64_t *note = add_place(maker, place, PLACE_ON_TILE, 2, 0);
    if (!note)
        return;
    for (uint32_t i = 0; i < at_x; i++)
        tile = hash_word(tile, name_byte(name, i));
    note[PLACE_END] =
        (uint64_t)1 << TOGETHER_BIT | hash_word(tile, place.end) >> (64 - TOGETHER_BIT);
    note[PLACE_RANK] = tile;
    note[PLACE_TIE] = x << 32 | y;
}

/* The best score wins, and then the lowest name. */
SHARED void place_pair(struct item_maker *maker, const struct family *family)
{
    bool in_order = noted_flag(family->read, BAM_FREAD1);
    const uint64_t *one = in_order ? family->read : family->mate;
    const uint64_t *two = in_order ? family->mate : family->read;
    const uint64_t *left = five_prime_key(one) <= five_prime_key(two) ? one : two;
    const uint64_t *right = left == one ? two : one;
    bool has_barcode = one[READ_POOL] << LIBRARY_BITS;
    struct place place = {five_prime_key(left), (has_barcode ? one : two)[READ_POOL],
                          five_prime_key(right)};
    struct place left_end = {place.end, place.pool, 0}, right_end = {place.mate, place.pool, 0};
    if (competes(right))
        add_place(maker, right_end, PLACE_TAKEN, 0, 0);
    /* Mates on one strand go by their outer ends, and by the way that the first of them points. */
    if (noted_flag(left, BAM_FREVERSE) == noted_flag(right, BAM_FREVERSE)) {
        if (competes(left))
            add_place(maker, left_end, PLACE_TAKEN, 0, 0);
        place.end = (uint64_t)1 << 63 | left[READ_START] |
                    (noted_flag(left, BAM_FREVERSE) == (left == one));
        place.mate = right[READ_END];
    }
    uint32_t name_length = item_length(one) - READ_NAME;
    uint64_t *note = add_place(maker, place, PLACE_OF_PAIR, 1 + name_length, family->n_members);
    if (note) {
        note[PLACE_RANK] = ~((one[READ_RANK] >> 32) + (two[READ_RANK] >> 32));
        for (uint32_t i = 0; i < name_length; i++)
            note[PLACE_TIE + i] = one[READ_NAME + i];
        list_members(family, note + PLACE_TIE + name_length);
    }
    if (maker->work->recipe.duplicates.optical_distance)
        place_on_tile(maker, place, one + READ_NAME);
}

SHARED void note_places(const struct work *work, uint32_t index)
{
    struct item_maker maker = items_begin(work, index);
    const struct family family = gather_family(template_begin(work, index, READ_GROUP));
    if (family.mate && (competes(family.read) || competes(family.mate))) {
        place_pair(&maker, &family);
    } else if (competes(family.read)) {
        uint64_t *numbers = place_single(&maker, family.read, family.n_members);
        if (numbers)
            list_members(&family, numbers);
    }
    for (struct template_walk walk = family.start; template_next(&walk);) {
        bool surplus = competes(walk.note) && !follows_family(&family, walk.note);
        uint64_t *number = surplus ? place_single(&maker, walk.note, 1) : NULL;
        if (number)
            *number = noted_number(walk.note);
    }
    items_end(&maker, index);
}

/* The note before sorted note `place`, if their keys agree up to word `last`. */
SHARED const uint64_t *like_one_before(const struct holding *holding, int64_t place, uint32_t last)
{
    if ((place == 0 && !holding->continues) ||
        holding->sorted.keys[place - 1] != holding->sorted.keys[place])
        return NULL;
    const uint64_t *note = item_words(holding->sorted.handles[place]);
    const uint64_t *before = item_words(holding->sorted.handles[place - 1]);
    for (uint32_t i = PLACE_POOL; i <= last; i++)
        if (before[i] != note[i])
            return NULL;
    return before;
}

/* Whether a copy on the same tile, with no greater x, is within the distance in both x and y. */
SHARED bool is_optical(const struct work *work, int64_t place, uint64_t spot)
{
    const int64_t distance = work->recipe.duplicates.optical_distance;
    for (const uint64_t *near; (near = like_one_before(&work->holding, place--, PLACE_RANK));) {
        int64_t across = (int64_t)(uint32_t)spot - (uint32_t)near[PLACE_TIE];
        if ((int64_t)((spot >> 32) - (near[PLACE_TIE] >> 32)) > distance)
            return false;
        if (across >= -distance && across <= distance)
            return true;
    }
    return false;
}

SHARED void judge_place(const struct work *work, uint32_t index)
{
    const uint64_t *note = item_words(sorted_handle(&work->holding, index, 3));
    int64_t place = (int64_t)(work->holding.first + index);
    uint64_t kind = note[PLACE_MATE] >> KIND_SHIFT;
    struct library_counts *counts = &work->joining.libraries[note[PLACE_POOL] >> LIBRARY_SHIFT];
    if (kind == PLACE_ON_TILE && is_optical(work, place, note[PLACE_TIE]))
        count_one(&counts->optical_pairs);
    if (kind != PLACE_OF_PAIR && kind != PLACE_OF_SINGLE)
        return;
    bool pair = kind == PLACE_OF_PAIR;
    count_one(pair ? &counts->pairs : &counts->singles);
    if (!like_one_before(&work->holding, place, pair ? PLACE_MATE : PLACE_POOL))
        return;
    count_one(pair ? &counts->duplicate_pairs : &counts->duplicate_singles);
    for (const uint64_t *number = item_payload(note); number < note + item_length(note); number++)
        leave_mark(work, *number, 1);
}

SHARED void apply_duplicate_mark(const struct work *work, uint32_t index)
{
    uint8_t *flag = work->batch.bytes + work->batch.offsets[index] + AT_FLAG;
    store_u16(flag, (load_u16(flag) & ~(uint32_t)BAM_FDUP) | (mark_of(work, index) ? BAM_FDUP : 0));
}

#endif
