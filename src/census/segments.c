#include "census/segments.h"

#include <htslib/ksort.h>

KSORT_INIT_STATIC_GENERIC(uint32_t) /* NOLINT: htslib's code */

static uint32_t contig_length(const sam_hdr_t *header, int contig)
{
    return (uint32_t)MIN_OF(sam_hdr_tid2len(header, contig), UINT32_MAX - 1);
}

static void cut_windows(struct segments *segments, const sam_hdr_t *header)
{
    for (int contig = 0; contig < sam_hdr_nref(header); contig++) {
        uint32_t *end = segments->ends + segments->firsts[contig],
                 length = contig_length(header, contig);
        for (uint64_t start = 0; start < length; start += segments->window)
            *++end = (uint32_t)MIN_OF(start + segments->window, length);
    }
}

/* Equal ends leave empty segments, which do no harm. */
static int cut_targets(struct segments *segments, int n_contigs)
{
    const struct span *spans = segments->targets->spans, *end = spans + segments->targets->count;
    size_t *filled = calloc((size_t)n_contigs + 1, sizeof *filled);
    if (!filled)
        return -1;
    for (const struct span *span = spans; span < end; span++) {
        uint32_t *ends = segments->ends + segments->firsts[span->contig];
        ends[++filled[span->contig]] = MIN_OF(span->start, UINT32_MAX - 1);
        ends[++filled[span->contig]] = MIN_OF(span->end, UINT32_MAX - 1);
    }
    for (int contig = 0; contig < n_contigs; contig++)
        ks_introsort(uint32_t, filled[contig], segments->ends + segments->firsts[contig] + 1);
    free(filled);
    return 0;
}

static size_t segment_of_end(const struct segments *segments, int32_t contig, uint32_t position)
{
    return segment_at(segments, contig, MIN_OF(position, UINT32_MAX - 1));
}

static int mark_targets(struct segments *segments)
{
    const struct named_regions *targets = segments->targets;
    int64_t *changes = calloc(segments->count + 1, sizeof *changes), open = 0;
    if (!changes)
        return -1;
    for (const struct span *span = targets->spans; span < targets->spans + targets->count; span++) {
        changes[segment_of_end(segments, span->contig, span->start)]++;
        changes[segment_of_end(segments, span->contig, span->end)]--;
    }
    for (size_t i = 0; i < segments->count; i++)
        segments->on_target[i] = (open += changes[i]) > 0;
    free(changes);
    return 0;
}

static void count_segments(struct segments *segments, const sam_hdr_t *header)
{
    const struct named_regions *targets = segments->targets;
    for (size_t i = 0; targets && i < targets->count; i++)
        segments->firsts[targets->spans[i].contig + 1] += 2;
    for (int contig = 0; contig < sam_hdr_nref(header); contig++) {
        size_t windows =
            targets ? 0
                    : round_up(contig_length(header, contig), segments->window) / segments->window;
        segments->count = segments->firsts[contig + 1] += segments->firsts[contig] + windows + 2;
    }
}

int segments_new(struct segments **made, const sam_hdr_t *header,
                 const struct named_regions *targets, uint32_t window, struct error *error)
{
    const int n_contigs = sam_hdr_nref(header);
    struct segments *segments = *made = calloc(1, sizeof *segments);
    if (!segments || !(segments->firsts = calloc((size_t)n_contigs + 1, sizeof(size_t))))
        return fail_memory(error);
    segments->targets = targets;
    segments->window = window;
    count_segments(segments, header);
    if (!targets && segments->count - 2 * (size_t)n_contigs > MOST_WINDOWS)
        return fail(error, "--windows %u gives more than the limit of %d windows", window,
                    MOST_WINDOWS);
    if (!(segments->ends = calloc(segments->count + 1, sizeof *segments->ends)) ||
        !(segments->totals = calloc(segments->count + 1, sizeof *segments->totals)) ||
        !(segments->on_target = calloc(segments->count + 1, sizeof(bool))))
        return fail_memory(error);
    for (int contig = 0; contig < n_contigs; contig++)
        segments->ends[segments->firsts[contig + 1] - 1] = UINT32_MAX;
    if (!targets)
        cut_windows(segments, header);
    return targets && (cut_targets(segments, n_contigs) || mark_targets(segments))
               ? fail_memory(error)
               : 0;
}

void segments_free(struct segments *segments)
{
    if (!segments)
        return;
    free(segments->firsts);
    free(segments->ends);
    free(segments->totals);
    free(segments->on_target);
    free(segments);
}

size_t segment_at(const struct segments *segments, int32_t contig, uint32_t position)
{
    size_t low = segments->firsts[contig];
    for (size_t high = segments->firsts[contig + 1] - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (segments->ends[middle] <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void add_to_segment(const struct segments *segments, size_t segment, uint64_t depth_sum,
                    const uint32_t by_level[N_THRESHOLDS + 1])
{
    struct segment_totals *totals = &segments->totals[segment];
    uint32_t positions = 0;
    __atomic_fetch_add(&totals->depth_sum, depth_sum, __ATOMIC_RELAXED);
    for (int i = N_THRESHOLDS; i-- > 0;)
        __atomic_fetch_add(&totals->positions[i], positions += by_level[i + 1], __ATOMIC_RELAXED);
}

void segments_finish(struct segments *segments)
{
    for (struct segment_totals *totals = segments->totals + 1;
         totals < segments->totals + segments->count; totals++) {
        totals->depth_sum += totals[-1].depth_sum;
        for (int i = 0; i < N_THRESHOLDS; i++)
            totals->positions[i] += totals[-1].positions[i];
    }
}

struct segment_totals totals_of_segments(const struct segments *segments, size_t first, size_t end)
{
    const struct segment_totals *before = &segments->totals[first - 1];
    struct segment_totals totals = segments->totals[end - 1];
    totals.depth_sum -= before->depth_sum;
    for (int i = 0; i < N_THRESHOLDS; i++)
        totals.positions[i] -= before->positions[i];
    return totals;
}

struct segment_totals totals_of_region(const struct segments *segments, struct span region)
{
    return totals_of_segments(segments, segment_of_end(segments, region.contig, region.start),
                              segment_of_end(segments, region.contig, region.end));
}
