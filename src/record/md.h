/* NM and MD from the reference, as samtools calmd has them. */
#ifndef BAMSIFT_RECORD_MD_H
#define BAMSIFT_RECORD_MD_H

#include "record/cigar.h"
#include "record/mismatches.h"

/* Text that is written, and compared with an older one as it comes. */
struct md_writer {
    struct writer out;
    const uint8_t *older; /* what is left of it; NULL once they differ */
};

SHARED void md_put(struct md_writer *md, uint32_t c)
{
    write_byte(&md->out, c);
    if (md->older)
        md->older = *md->older == c || (c >= 'A' && c <= 'Z' && *md->older == c + 'a' - 'A')
                        ? md->older + 1
                        : NULL;
}

SHARED void md_put_number(struct md_writer *md, uint32_t number)
{
    uint64_t digits = 1; /* four bits each, above a mark */
    do
        digits = digits << 4 | number % 10;
    while (number /= 10);
    for (; digits > 1; digits >>= 4)
        md_put(md, '0' + (digits & 15));
}

SHARED void md_put_base(struct md_writer *md, const struct genome *genome, uint64_t index)
{
    md_put(md, (uint32_t) "=ACMGRSVTWYHKDBN"[base_at(genome->bases, index)]);
}

/* Puts the MD with its NUL, and returns NM. Both stop where the contig does. */
SHARED uint32_t describe_differences(const struct record *r, const struct genome *genome,
                                     struct md_writer *md)
{
    const struct contig *contig = &genome->contigs[r->contig];
    uint32_t edits = 0, run = 0;
    for (struct cigar_walk op = cigar_begin(r); cigar_next(&op);) {
        edits += op.op == BAM_CINS ? op.length : 0;
        if (!op_aligns(op.op) && op.op != BAM_CDEL)
            continue;
        struct mismatch_walk walk =
            mismatches_begin(r->bases, op.base, genome, contig, op.position, op.length);
        if (op.op == BAM_CDEL) {
            md_put_number(md, run);
            md_put(md, '^');
            for (uint32_t i = 0; i < walk.length; i++)
                md_put_base(md, genome, walk.genome_start + i);
            edits += walk.length;
            run = 0;
        } else {
            uint32_t done = 0;
            for (; mismatches_next(&walk); done = walk.offset + 1, run = 0, edits++) {
                md_put_number(md, run + walk.offset - done);
                md_put_base(md, genome, walk.genome_start + walk.offset);
            }
            run += walk.length - done;
        }
        if (walk.length < op.length)
            break;
    }
    md_put_number(md, run);
    md_put(md, '\0');
    return edits;
}

/* Makes = of each base that matches. `bases` is the record's own SEQ, which if it is unmapped may
 * be shorter than its CIGAR. */
SHARED void write_matches_as_equals(const struct record *r, const struct genome *genome,
                                    uint8_t *bases)
{
    const struct contig *contig = &genome->contigs[r->contig];
    for (struct cigar_walk op = cigar_begin(r); cigar_next(&op);) {
        uint32_t length =
            op_aligns(op.op) ? (uint32_t)clamp_i64(r->length - op.base, 0, op.length) : 0;
        struct mismatch_walk walk =
            mismatches_begin(bases, op.base, genome, contig, op.position, length);
        for (uint64_t at = walk.read_start, end = at + walk.length; at < end; at++) {
            uint64_t until = mismatches_next(&walk) ? walk.read_start + walk.offset : end;
            if (at < until && at % 2)
                bases[at++ / 2] &= 0xf0;
            for (; at + 1 < until; at += 2)
                bases[at / 2] = 0;
            if (at < until)
                bases[at++ / 2] &= 0x0f;
        }
    }
}

#endif
