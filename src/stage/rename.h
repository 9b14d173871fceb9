/* Giving the records of several inputs the IDs that the merged header has for them. Like samtools
 * merge, this puts RG and PG last. It comes before the records are checked, and leaves alone those
 * that are not sound. */
#ifndef BAMSIFT_STAGE_RENAME_H
#define BAMSIFT_STAGE_RENAME_H

#include "record/renamings.h"
#include "stage/emit.h"

/* An RG or PG tag, and the ID that it is to have. */
struct id_tag {
    const uint8_t *start, *end;
    const uint8_t *id; /* NULL if there is no such tag */
    uint32_t id_size;  /* with its NUL */
};

SHARED struct id_tag look_up_id(const struct tag_walk *walk, const uint8_t *list)
{
    const uint8_t *new_id = renamed_id(list, walk->tag, walk->size);
    struct id_tag tag = {walk->tag, walk->tag + walk->size, new_id ? new_id : walk->tag + TAG_VALUE,
                         new_id ? text_length(new_id, UINT32_MAX) + 1 : walk->size - TAG_VALUE};
    return tag;
}

SHARED bool tag_stays(struct id_tag tag, const uint8_t *end)
{
    return !tag.id || (tag.id == tag.start + TAG_VALUE && tag.end == end);
}

SHARED void write_id_tag(struct writer *out, struct id_tag tag, uint32_t lane, uint32_t lanes)
{
    if (!tag.id)
        return;
    write_span(out, tag.start, tag.start + TAG_VALUE, lane, lanes);
    write_span(out, tag.id, tag.id + tag.id_size, lane, lanes);
}

/* Returns whether it changes. */
SHARED bool write_renamed(struct writer *out, const struct work *work, uint32_t index,
                          uint32_t lane, uint32_t lanes)
{
    const uint8_t *start = work->batch.bytes + work->batch.offsets[index],
                  *end = start + record_size(start);
    const uint8_t *list = work->recipe.lists.renamings + work->origins[index * work->origin_step];
    const struct id_tag none = {end, end, NULL, 0};
    struct id_tag group = none, program = none;
    struct tag_walk walk =
        tags_begin(record_fields_fit(start) ? record_view(start).tags : end, end);
    while (tags_next(&walk)) {
        if (walk.name == TAG_NAME('R', 'G') && tag_text(walk.tag) && !group.id)
            group = look_up_id(&walk, list);
        else if (walk.name == TAG_NAME('P', 'G') && tag_text(walk.tag) && !program.id)
            program = look_up_id(&walk, list);
    }
    if (walk.tag != end)
        group = program = none;
    struct id_tag first = group.start < program.start ? group : program;
    struct id_tag second = group.start < program.start ? program : group;
    out->size = AT_CONTIG;
    write_span(out, start + AT_CONTIG, first.start, lane, lanes);
    write_span(out, first.end, second.start, lane, lanes);
    write_span(out, second.end, end, lane, lanes);
    write_id_tag(out, group, lane, lanes);
    write_id_tag(out, program, lane, lanes);
    if (out->bytes && lane == 0)
        store_u32(out->bytes, (uint32_t)out->size - 4);
    return !tag_stays(program, end) || !tag_stays(group, program.start);
}

SHARED void size_renamed(const struct work *work, uint32_t index)
{
    struct writer out = {NULL, 0};
    if (write_renamed(&out, work, index, 0, 1))
        keep_largest(&work->status->any_renamed, 1);
    work->places[index] = (uint64_t)1 << PLACE_SHIFT | out.size;
}

SHARED void copy_renamed(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    struct writer out = {take_place(work, work->places[index], lane), 0};
    write_renamed(&out, work, index, lane, lanes);
}

#endif
