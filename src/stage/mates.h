/* --pairs: judging a record by its template's two primaries. */
#ifndef BAMSIFT_STAGE_MATES_H
#define BAMSIFT_STAGE_MATES_H

#include "stage/templates.h"

/* Under --pairs either, MATE_ABSENT fails no record, and serves to find parted mates. */
enum mate_mark { JUDGED_ALONE, MATE_RESCUES, MATE_FAILED, MATE_ABSENT };

SHARED void note_verdict(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    struct item_maker maker = items_begin(work, index);
    add_note(&maker, index, &r, work->verdicts[index] == KEPT, 0);
    items_end(&maker, index);
}

SHARED void judge_template(const struct work *work, uint32_t index)
{
    const struct template_walk start = template_begin(work, index, NOTE_REST);
    const uint64_t *first = NULL;
    uint32_t n_primaries = 0, n_passed = 0;
    bool complete = false, both = work->recipe.pairs == PAIRS_BOTH;
    for (struct template_walk walk = start; template_next(&walk);) {
        if (!noted_primary(walk.note) || !noted_flag(walk.note, BAM_FPAIRED))
            continue;
        complete |= first && noted_mates(first, walk.note);
        first = first ? first : walk.note;
        n_primaries++;
        n_passed += noted_good(walk.note);
    }
    bool kept = both ? complete && n_passed == n_primaries : n_passed > 0;
    for (struct template_walk walk = start; first && template_next(&walk);) {
        const uint64_t *note = walk.note;
        if (!noted_flag(note, BAM_FPAIRED))
            continue;
        if (kept && complete && noted_primary(note) && !noted_good(note))
            leave_mark(work, noted_number(note), MATE_RESCUES);
        else if (!complete && (both || noted_primary(note)))
            leave_mark(work, noted_number(note), MATE_ABSENT);
        else if (!kept && noted_good(note))
            leave_mark(work, noted_number(note), MATE_FAILED);
    }
}

SHARED void apply_mate_mark(const struct work *work, uint32_t index)
{
    uint32_t mark = mark_of(work, index);
    if (mark == MATE_RESCUES && work->verdicts[index] != RULE_FLAGS)
        set_failures(work, index, 0);
    else if (mark == MATE_FAILED || (mark == MATE_ABSENT && work->recipe.pairs == PAIRS_BOTH))
        add_failures(work, index, RULE_BIT(mark == MATE_FAILED ? RULE_MATE : RULE_ORPHAN));
}

/* Sizes, and then copies, the records that the next batch may have mates for: those of the last
 * name, from its first paired one on. They have not been checked yet. */
SHARED void hold_back_last_template(const struct work *work, uint32_t index)
{
    const struct batch *batch = &work->batch;
    uint64_t name = 0, size = 0, held = 0;
    for (uint32_t i = batch->count; i-- > 0;) {
        const uint8_t *start = batch->bytes + batch->offsets[i];
        if (!record_fields_fit(start))
            break;
        uint32_t length = start[AT_NAME_SIZE] - (start[AT_NAME + start[AT_NAME_SIZE] - 1] == '\0');
        uint64_t own_name = hash_natural_name(start + AT_NAME, length);
        if (size && own_name != name)
            break;
        name = own_name;
        size += (uint64_t)1 << PLACE_SHIFT | record_size(start);
        held = load_u16(start + AT_FLAG) & BAM_FPAIRED ? size : held;
    }
    uint8_t *to = work->holding.room;
    for (uint32_t i = batch->count - (uint32_t)place_number(held); to && i < batch->count; i++) {
        const uint8_t *start = batch->bytes + batch->offsets[i];
        copy_bytes(to, start, record_size(start), 0, 1);
        to += record_size(start);
    }
    work->places[index] = held;
}

#endif
