/* Finding the NM and MD tags that are missing or wrong. */
#ifndef BAMSIFT_STAGE_CALMD_H
#define BAMSIFT_STAGE_CALMD_H

#include "record/md.h"
#include "stage/work.h"

/* calmd also compares the unmapped records that have kept a CIGAR. */
SHARED bool calmd_compares(const struct record *r)
{
    return r->length && r->contig >= 0 && (r->position >= 0 || r->n_cigar == 0);
}

SHARED struct md_repair plan_md_repair(const struct record *r, const struct genome *genome)
{
    const uint8_t *nm = NULL, *md = NULL;
    for (struct tag_walk walk = tags_begin(r->tags, r->end); !(nm && md) && tags_next(&walk);) {
        nm = !nm && walk.name == TAG_NAME('N', 'M') ? walk.tag : nm;
        md = !md && walk.name == TAG_NAME('M', 'D') ? walk.tag : md;
    }
    struct md_writer text = {{NULL, 0}, tag_text(md)};
    struct md_repair repair;
    int64_t stated = 0;
    tag_integer(nm, &stated);
    repair.edits = describe_differences(r, genome, &text);
    repair.adds_nm = !nm || stated != repair.edits;
    repair.md_size = text.older ? 0 : saturate_u32(text.out.size);
    repair.wrong_nm = nm && repair.adds_nm ? (uint32_t)(nm - r->start) : 0;
    repair.wrong_md = md && repair.md_size ? (uint32_t)(md - r->start) : 0;
    return repair;
}

SHARED bool tag_name_is_removed(const struct recipe *recipe, uint32_t name)
{
    const uint32_t words[4] = {name};
    return tag_is_removed(recipe, (const uint8_t *)words);
}

SHARED void compare_md(const struct work *work, uint32_t index)
{
    struct md_repair repair = {0, 0, 0, 0, false};
    struct record r = batch_record(&work->batch, index);
    if (is_measured(work, index) && calmd_compares(&r) && work->genome.contigs[r.contig].known) {
        if (!(r.flag & BAM_FUNMAP))
            repair = plan_md_repair(&r, &work->genome);
        if (work->recipe.edits.use_equals)
            write_matches_as_equals(&r, &work->genome, (uint8_t *)r.bases);
    }
    if (repair.wrong_nm || repair.wrong_md)
        count_one(&work->status->n_corrected);
    if (tag_name_is_removed(&work->recipe, TAG_NAME('N', 'M')))
        repair.adds_nm = false;
    if (tag_name_is_removed(&work->recipe, TAG_NAME('M', 'D')))
        repair.md_size = 0;
    work->md_repairs[index] = repair;
}

SHARED void write_md_repair(struct writer *out, const struct md_repair *repair,
                            const struct record *r, const struct genome *genome)
{
    if (repair->adds_nm)
        write_tag(out, TAG_NAME('N', 'M'), 'i', repair->edits);
    if (!repair->md_size)
        return;
    write_tag(out, TAG_NAME('M', 'D'), 'Z', 0);
    struct md_writer text = {*out, NULL};
    if (out->bytes)
        describe_differences(r, genome, &text);
    out->size += repair->md_size;
}

#endif
