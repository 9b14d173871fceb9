/* What can be worked out from a record's own fields. */
#ifndef BAMSIFT_RECORD_PROPERTIES_H
#define BAMSIFT_RECORD_PROPERTIES_H

#include "record/bases.h"
#include "record/cigar.h"
#include "record/fastq_tags.h"
#include "record/name_set.h"
#include "record/regions.h"

enum orientation { INWARD, OUTWARD, SAME_STRAND, N_ORIENTATIONS };

enum { SUBSAMPLE_BITS = 24 };

/* samtools' hash, so that a seed picks the same reads: X31, then Thomas Wang's mixing. */
SHARED uint32_t subsample_hash(const struct record *r, uint32_t seed)
{
    uint32_t hash = 0, length;
    const uint8_t *name = whole_name(r, &length);
    for (uint32_t i = 0; i < length && name[i]; i++)
        hash = 31 * hash + (uint32_t)(int8_t)name[i];
    hash ^= seed;
    hash += ~(hash << 15);
    hash = 9 * (hash ^ hash >> 10);
    hash ^= hash >> 6;
    hash += ~(hash << 11);
    return (hash ^ hash >> 16) % (1 << SUBSAMPLE_BITS);
}

SHARED bool record_overlaps(const struct record *r, const struct regions *regions)
{
    return r->contig >= 0 && find_span(regions, r->contig, r->position, record_end_position(r));
}

SHARED uint64_t query_length(const struct record *r)
{
    uint64_t length = 0;
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);)
        length += op_takes_bases(walk.op) || walk.op == BAM_CHARD_CLIP ? walk.length : 0;
    return length;
}

SHARED bool mates_share_contig(const struct record *r)
{
    return !(r->flag & (BAM_FUNMAP | BAM_FMUNMAP)) && r->contig >= 0 && r->contig == r->mate_contig;
}

/* From what both mates know, so that they agree. */
SHARED enum orientation stated_orientation(const struct record *r)
{
    bool reverse = r->flag & BAM_FREVERSE;
    if (reverse == !!(r->flag & BAM_FMREVERSE))
        return SAME_STRAND;
    int64_t towards_mate =
        r->insert_size ? r->insert_size : (int64_t)r->mate_position - r->position;
    return (reverse ? towards_mate <= 0 : towards_mate >= 0) ? INWARD : OUTWARD;
}

SHARED uint32_t count_n_bases(const struct record *r)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < r->length; at += 16)
        count += (uint32_t)count_ones(bases_that_are_n(sixteen_bases(r->bases, at)) &
                                      first_bases(r->length - at));
    return count;
}

SHARED uint64_t sum_bytes(const uint8_t *bytes, uint32_t count)
{
    const uint64_t even = 0x00ff00ff00ff00ff, gather = 0x0001000100010001;
    uint64_t sum = 0;
    /* The four 16-bit sums, and their total, hold 256 bytes. */
    for (uint32_t at = 0; at < count;) {
        uint64_t sums = 0;
        for (uint32_t end = MIN_OF(at + 256, count); at < end; at += 8) {
            uint64_t word = name_word(bytes, at, count);
            sums += (word & even) + (word >> 8 & even);
        }
        sum += sums * gather >> 48;
    }
    return sum;
}

#endif
