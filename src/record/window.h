/* A record's window: its reference span without introns, extended on each side as far as the
 * contig allows. Also the unpacking of a read and its window into a pair's letters. */
#ifndef BAMSIFT_RECORD_WINDOW_H
#define BAMSIFT_RECORD_WINDOW_H

#include "record/errors.h"

struct window {
    uint32_t first_base, n_bases; /* the part of SEQ that is aligned to it */
    int64_t start, end;           /* on the contig, before introns and overhang are taken out */
};

SHARED struct window window_around(const struct record *r, const struct cigar_totals *t,
                                   uint64_t before, uint64_t after, uint64_t margin)
{
    struct window window;
    window.first_base = (uint32_t)(t->soft_before - before);
    window.n_bases = r->length - window.first_base - (uint32_t)(t->soft_after - after);
    window.start = MAX_OF(r->position - (int64_t)(before + margin), 0);
    window.end = t->end + (int64_t)(after + margin);
    return window;
}

/* Codes of N and = become `unknown`, unless that is 0. */
SHARED void unpack_bases(uint8_t *__restrict to, const uint8_t *__restrict bases, uint64_t first,
                         uint32_t count, uint8_t unknown, uint32_t lane, uint32_t lanes)
{
    const uint8_t *from = bases + first / 2;
    /* A byte at a time is the form that compilers vectorise. */
    size_t odd = first % 2, end = odd + count;
#define LETTER(code) (unknown && ((code) == BASE_N || (code) == BASE_EQUALS) ? unknown : (code))
    for (size_t i = odd + lane; i < end / 2; i += lanes) {
        uint8_t high = from[i] >> 4, low = from[i] & 15;
        to[2 * i - odd] = LETTER(high);
        to[2 * i + 1 - odd] = LETTER(low);
    }
    if (lane == 0 && count && odd)
        to[0] = (uint8_t)LETTER(base_at(from, 1));
    if (lane == 0 && count && end % 2)
        to[count - 1] = (uint8_t)LETTER(base_at(from, end - 1));
#undef LETTER
}

/* Returns the window's length, and writes its bases unless `to` is NULL. */
SHARED uint32_t window_bases(const struct record *r, const struct genome *genome,
                             const struct window *window, uint8_t *to, uint32_t lane,
                             uint32_t lanes)
{
    const struct contig *contig = &genome->contigs[r->contig];
    int64_t from = window->start;
    uint32_t length = 0;
    struct cigar_walk walk = cigar_begin(r);
    for (bool more = true; more;) {
        more = cigar_next(&walk);
        if (more && walk.op != BAM_CREF_SKIP)
            continue;
        int64_t until = MIN_OF(more ? walk.position : window->end, (int64_t)contig->known);
        uint32_t count = (uint32_t)MAX_OF(until - from, 0);
        if (to && count)
            unpack_bases(to + length, genome->bases, contig->start + (uint64_t)from, count, 0, lane,
                         lanes);
        length += count;
        from = walk.position + walk.length;
    }
    return length;
}

SHARED bool record_uses_equals(const struct record *r)
{
    for (uint32_t at = 0; at < r->length; at += 16)
        if (~bases_not_zero(sixteen_bases(r->bases, at)) & first_bases(r->length - at))
            return true;
    return false;
}

/* The base that SEQ stands for at an offset into an aligning operation. */
SHARED uint32_t resolved_base(const struct record *r, const struct genome *genome,
                              const struct cigar_walk *walk, uint32_t offset)
{
    const struct contig *contig = &genome->contigs[r->contig];
    uint32_t base = base_at(r->bases, (uint64_t)walk->base + offset);
    int64_t position = walk->position + offset;
    return base == BASE_EQUALS && op_aligns(walk->op) && position < contig->known
               ? base_at(genome->bases, contig->start + (uint64_t)position)
               : base;
}

/* Writes the read's side of the pair. An = with no reference base under it is unknown. */
SHARED void window_read(const struct record *r, const struct genome *genome,
                        const struct window *window, uint8_t *to, uint8_t unknown, uint32_t lane,
                        uint32_t lanes)
{
    if (!record_uses_equals(r)) {
        unpack_bases(to, r->bases, window->first_base, window->n_bases, unknown, lane, lanes);
        return;
    }
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);) {
        for (uint32_t i = lane; op_takes_bases(walk.op) && i < walk.length; i += lanes) {
            uint32_t base = resolved_base(r, genome, &walk, i);
            int64_t at = walk.base + i - window->first_base;
            if (at >= 0 && at < window->n_bases)
                to[at] = base == BASE_N || base == BASE_EQUALS ? unknown : (uint8_t)base;
        }
    }
}

#endif
