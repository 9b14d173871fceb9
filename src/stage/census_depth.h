/* The intervals that a record adds depth to, for stats and for coverage. */
#ifndef BAMSIFT_STAGE_CENSUS_DEPTH_H
#define BAMSIFT_STAGE_CENSUS_DEPTH_H

#include "stage/work.h"

SHARED uint32_t coverage_uses(const struct coverage_rules *rules, const struct record *r,
                              const struct cigar_totals *t)
{
    if (r->contig < 0 || (r->flag & rules->rejected_flags) ||
        (rules->any_flags && !(r->flag & rules->any_flags)) || r->mapq < rules->min_mapq ||
        aligned_bases(t) + t->inserted + t->soft_clipped < rules->min_length)
        return 0;
    return USE_COVERAGE | (record_is_aligned(r) && t->end > r->position ? USE_PILEUP : 0);
}

/* Only proper pairs, as in mosdepth. */
SHARED uint64_t mate_key(const struct record *r, uint32_t end)
{
    if ((r->flag & (BAM_FPROPER_PAIR | BAM_FSUPPLEMENTARY)) != BAM_FPROPER_PAIR ||
        r->contig != r->mate_contig || end == 0)
        return 0;
    uint32_t roles =
        (r->position <= r->mate_position && (uint32_t)r->mate_position < end ? MATE_FIRST : 0) |
        (r->position >= r->mate_position ? MATE_SECOND : 0);
    return roles ? hash_name(r->name, record_name_length(r)) << MATE_ROLE_BITS | roles : 0;
}

/* Intervals are only counted while `to` is NULL. Neighbours with one tag are joined. */
struct interval_writer {
    struct interval *to;
    uint32_t count, end, tag;
    uint32_t n_qualities;
    uint64_t quality_sum;
};

SHARED void add_interval(struct interval_writer *out, int64_t start, int64_t end, uint32_t tag)
{
    if (start >= end || end > UINT32_MAX - 1)
        return;
    if (start != out->end || tag != out->tag) {
        struct interval interval = {(uint32_t)start, 0, tag};
        if (out->to)
            out->to[out->count] = interval;
        out->count++;
    }
    out->end = (uint32_t)end;
    out->tag = tag;
    if (out->to)
        out->to[out->count - 1].end = out->end;
}

/* Positions [start, end) of an aligning operation. Bases without SEQ pass any quality. */
SHARED void add_covered(struct interval_writer *out, const struct coverage_rules *rules,
                        const struct record *r, const struct scanned_read *read,
                        const struct cigar_walk *op, int64_t start, int64_t end, uint32_t tag)
{
    if (start >= end)
        return;
    const uint8_t *qualities = r->length ? r->qualities + op->base + (start - op->position) : NULL;
    if (!qualities || (rules->min_quality == 0 && rules->min_depth <= 1)) {
        add_interval(out, start, end, tag);
        uint32_t count = qualities ? (uint32_t)(end - start) : 0;
        bool summed = count == r->length && (read->uses & USE_CYCLES);
        out->n_qualities += count;
        if (out->to)
            out->quality_sum += summed ? read->sums.qualities : sum_bytes(qualities, count);
        return;
    }
    for (int64_t at = start; at < end; at++) {
        uint32_t quality = *qualities++;
        if (quality < rules->min_quality)
            continue;
        add_interval(out, at, at + 1,
                     rules->min_depth > 1 ? (quality + 1) << TRACK_BITS | tag : tag);
        out->n_qualities++;
        out->quality_sum += quality;
    }
}

SHARED struct interval_writer write_intervals(const struct work *work, const struct record *r,
                                              const struct scanned_read *read, struct interval *to)
{
    const struct coverage_rules *rules = &work->census.coverage_rules;
    const struct regions *targets = &work->census.targets;
    struct interval_writer out = {to, 0, 0, 0, 0, 0};
    if (!(read->uses & (USE_STATS_ALIGNMENT | USE_PILEUP)))
        return out;
    uint32_t stats = read->uses & USE_STATS_ALIGNMENT ? TRACK_STATS : 0;
    int64_t limit = !(read->uses & USE_PILEUP) ? 0
                    : rules->end && rules->end != SPAN_OPEN_END
                        ? rules->end
                        : work->genome.contigs[r->contig].length;
    int64_t piled_from = rules->start;
    for (struct cigar_walk op = cigar_begin(r); cigar_next(&op);) {
        int64_t start = op.position, end = start + op.length;
        /* htslib's pileup gives even an empty deletion or intron one position. */
        if (op.length == 0 && (op.op == BAM_CDEL || op.op == BAM_CREF_SKIP))
            piled_from = MAX_OF(piled_from, start + 1);
        if (!op_aligns(op.op))
            continue;
        if (targets->spans) {
            for (uint32_t i = first_span_after(targets, r->contig, start);
                 span_begins_before(targets, i, r->contig, end); i++)
                add_interval(&out, MAX_OF(start, (int64_t)targets->spans[i].start),
                             MIN_OF(end, (int64_t)targets->spans[i].end), stats);
            continue;
        }
        if (stats)
            add_interval(&out, start, MIN_OF(piled_from, MIN_OF(end, limit)), stats);
        add_covered(&out, rules, r, read, &op, MAX_OF(start, piled_from), MIN_OF(end, limit),
                    read->group << TRACK_BITS | TRACK_COVERAGE | stats);
        if (stats)
            add_interval(&out, MAX_OF(start, limit), end, stats);
    }
    return out;
}

#endif
