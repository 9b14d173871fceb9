/* One BAM record, read in place. */
#ifndef BAMSIFT_RECORD_VIEW_H
#define BAMSIFT_RECORD_VIEW_H

#include <htslib/sam.h>

#include "record/tags.h"

/* Where the fixed fields lie, counting from the record's length word. */
enum {
    AT_CONTIG = 4,
    AT_POSITION = 8,
    AT_NAME_SIZE = 12,
    AT_MAPQ = 13,
    AT_BIN = 14,
    AT_N_CIGAR = 16,
    AT_FLAG = 18,
    AT_LENGTH = 20,
    AT_MATE_CONTIG = 24,
    AT_MATE_POSITION = 28,
    AT_INSERT_SIZE = 32,
    AT_NAME = 36,
};

enum { RECORD_MAX_SIZE = 128 << 20 };

struct record {
    const uint8_t *start, *name, *cigar, *bases, *qualities, *tags, *end;
    const uint8_t *cigar_tag; /* the CG tag, if that is where `cigar` points */
    int32_t contig, position, mate_contig, mate_position, insert_size;
    uint32_t flag, mapq, name_size, n_cigar, length;
};

/* With its length word. */
SHARED uint32_t record_size(const uint8_t *start)
{
    return load_u32(start) + 4;
}

SHARED bool record_length_word_valid(uint32_t word)
{
    return word >= AT_NAME - 4 && word <= RECORD_MAX_SIZE - 4;
}

/* Whether the name, CIGAR, bases and qualities that the fixed fields claim are inside the record.
 */
SHARED bool record_fields_fit(const uint8_t *start)
{
    uint64_t length = load_u32(start + AT_LENGTH);
    uint64_t claimed = AT_NAME + start[AT_NAME_SIZE] + 4 * (uint64_t)load_u16(start + AT_N_CIGAR) +
                       (length + 1) / 2 + length;
    return start[AT_NAME_SIZE] > 0 && claimed <= record_size(start);
}

SHARED bool contig_id_valid(int32_t contig, int32_t n_contigs)
{
    return contig >= -1 && contig < n_contigs;
}

/* A CIGAR too long for its field is in the CG tag, behind a placeholder that clips every base. */
SHARED bool record_may_have_cigar_tag(const struct record *r)
{
    return r->n_cigar && load_u32(r->cigar) == (r->length << BAM_CIGAR_SHIFT | BAM_CSOFT_CLIP) &&
           r->contig >= 0 && r->position >= 0;
}

SHARED void record_use_cigar_tag(struct record *r)
{
    const uint8_t *tag = tag_find(r->tags, r->end, TAG_NAME('C', 'G'));
    if (!tag || tag[2] != 'B' || (tag[3] != 'I' && tag[3] != 'i') || load_u32(tag + 4) < r->n_cigar)
        return;
    r->cigar_tag = tag;
    r->n_cigar = load_u32(tag + 4);
    r->cigar = tag + 8;
}

/* The record's fields must fit. */
SHARED struct record record_view(const uint8_t *start)
{
    struct record r;
    uint32_t cigar_and_flag = load_u32(start + AT_N_CIGAR);
    r.contig = load_i32(start + AT_CONTIG);
    r.position = load_i32(start + AT_POSITION);
    r.name_size = start[AT_NAME_SIZE];
    r.mapq = start[AT_MAPQ];
    r.n_cigar = cigar_and_flag & 0xffff;
    r.flag = cigar_and_flag >> 16;
    r.length = load_u32(start + AT_LENGTH);
    r.mate_contig = load_i32(start + AT_MATE_CONTIG);
    r.mate_position = load_i32(start + AT_MATE_POSITION);
    r.insert_size = load_i32(start + AT_INSERT_SIZE);
    r.start = start;
    r.name = start + AT_NAME;
    r.cigar = r.name + r.name_size;
    r.bases = r.cigar + 4 * (size_t)r.n_cigar;
    r.qualities = r.bases + (r.length + 1) / 2;
    r.tags = r.qualities + r.length;
    r.end = start + record_size(start);
    r.cigar_tag = NULL;
    if (record_may_have_cigar_tag(&r))
        record_use_cigar_tag(&r);
    return r;
}

/* Some writers leave out the name's NUL. htslib puts it back, and so do we. */
SHARED bool record_name_terminated(const struct record *r)
{
    return r->name[r->name_size - 1] == '\0';
}

SHARED uint32_t record_name_length(const struct record *r)
{
    return r->name_size - record_name_terminated(r);
}

SHARED bool record_is_primary(const struct record *r)
{
    return !(r->flag & (BAM_FSECONDARY | BAM_FSUPPLEMENTARY));
}

/* Mapped, with a place and a CIGAR to measure. */
SHARED bool record_is_aligned(const struct record *r)
{
    return !(r->flag & BAM_FUNMAP) && r->contig >= 0 && r->position >= 0 && r->n_cigar > 0;
}

SHARED uint32_t record_insert_length(const struct record *r)
{
    return r->insert_size < 0 ? -(uint32_t)r->insert_size : (uint32_t)r->insert_size;
}

SHARED bool record_has_qualities(const struct record *r)
{
    return r->length > 0 && r->qualities[0] != 0xff;
}

#endif
