/* Guessing where a record begins, so that a walk need not wait for the one before it. */
#ifndef BAMSIFT_STAGE_GUESS_H
#define BAMSIFT_STAGE_GUESS_H

#include "stage/backend.h"

SHARED bool looks_like_record(const struct stream *s, uint32_t offset)
{
    const uint8_t *at = s->bytes + offset;
    if (s->size - offset < AT_NAME || !record_length_word_valid(load_u32(at)) ||
        !contig_id_valid(load_i32(at + AT_CONTIG), s->n_contigs) ||
        !contig_id_valid(load_i32(at + AT_MATE_CONTIG), s->n_contigs) ||
        load_i32(at + AT_POSITION) < -1 || load_i32(at + AT_MATE_POSITION) < -1 ||
        !record_fields_fit(at))
        return false;
    const uint32_t name_end = AT_NAME + at[AT_NAME_SIZE];
    return s->size - offset < name_end || (at[AT_NAME] > ' ' && at[name_end - 1] == '\0');
}

SHARED bool begins_two_records(const struct stream *s, uint32_t offset)
{
    if (!looks_like_record(s, offset))
        return false;
    const uint64_t next = (uint64_t)offset + record_size(s->bytes + offset);
    return next + AT_NAME > s->size || looks_like_record(s, (uint32_t)next);
}

#endif
