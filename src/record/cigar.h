/* Walking a CIGAR. */
#ifndef BAMSIFT_RECORD_CIGAR_H
#define BAMSIFT_RECORD_CIGAR_H

#include "record/view.h"

SHARED bool op_takes_bases(uint32_t op)
{
    return bam_cigar_type(op) & 1;
}

SHARED bool op_takes_reference(uint32_t op)
{
    return bam_cigar_type(op) & 2;
}

/* M, = or X. */
SHARED bool op_aligns(uint32_t op)
{
    return bam_cigar_type(op) == 3;
}

/* The current operation, and where it begins in SEQ and on the contig. Once the walk has ended,
 * `base` and `position` are the totals. Undefined operations take nothing, as in htslib. */
struct cigar_walk {
    const uint8_t *next;
    uint32_t left, op, length;
    int64_t base, position;
};

SHARED struct cigar_walk cigar_begin(const struct record *r)
{
    struct cigar_walk walk = {r->cigar, r->n_cigar, BAM_CPAD, 0, 0, r->position};
    return walk;
}

SHARED bool cigar_next(struct cigar_walk *walk)
{
    walk->base += op_takes_bases(walk->op) ? walk->length : 0;
    walk->position += op_takes_reference(walk->op) ? walk->length : 0;
    if (walk->left == 0)
        return false;
    uint32_t word = load_u32(walk->next);
    walk->op = bam_cigar_op(word);
    walk->length = bam_cigar_oplen(word);
    walk->next += 4;
    walk->left--;
    return true;
}

SHARED struct cigar_walk cigar_end(const struct record *r)
{
    struct cigar_walk walk = cigar_begin(r);
    while (cigar_next(&walk))
        continue;
    return walk;
}

/* One past the last position covered. Unmapped and zero-span records cover one base. */
SHARED int64_t record_end_position(const struct record *r)
{
    int64_t end = r->flag & BAM_FUNMAP ? r->position : cigar_end(r).position;
    return MAX_OF(end, (int64_t)r->position + 1);
}

/* The BAI bin, as the SAM specification computes it. */
SHARED uint32_t record_bin(const struct record *r)
{
    int64_t first = r->position, last = record_end_position(r) - 1;
    for (int shift = 14, offset = 4681; offset > 0; shift += 3, offset /= 8)
        if (first >> shift == last >> shift)
            return (uint32_t)(offset + (first >> shift));
    return 0;
}

#endif
