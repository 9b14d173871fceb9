#include "report/region_depth.h"

#include "base/digits.h"

/* Rows are made in parallel, this many at a time. */
enum { ROWS_AT_A_TIME = 1 << 17, ROWS_IN_PART = 4096, LONGEST_NUMBERS = 160 };

struct rows {
    const struct segments *segments;
    const sam_hdr_t *header;
    size_t first;
};

/* `scale` is a power of ten. Adding it to the fraction keeps its leading zeros, behind a 1 that
 * the point replaces. */
static char *put_decimal(char *text, uint64_t part, uint64_t whole, uint64_t scale)
{
    uint64_t value = whole ? part / whole * scale + (part % whole * scale + whole / 2) / whole : 0;
    *text++ = '\t';
    char *point = put_digits(text, value / scale);
    text = put_digits(point, scale + value % scale);
    *point = '.';
    return text;
}

static int put_row(kstring_t *out, const char *contig, struct span span, const char *name,
                   struct segment_totals totals)
{
    if (ks_expand(out, strlen(contig) + strlen(name) + LONGEST_NUMBERS) < 0)
        return -1;
    char *text = stpcpy(stpcpy(out->s + out->l, contig), "\t");
    text = stpcpy(put_number(put_number(text, span.start, '\t'), span.end, '\t'), name);
    text = put_decimal(text, totals.depth_sum, span.end - span.start, 100);
    for (int i = 0; i < N_THRESHOLDS; i++)
        text = put_decimal(text, totals.positions[i], span.end - span.start, 10000);
    *text++ = '\n';
    out->l = (size_t)(text - out->s);
    return 0;
}

static int put_targets(void *context, size_t first, size_t end, kstring_t *out, struct error *error)
{
    const struct rows *job = context;
    const struct named_regions *targets = job->segments->targets;
    for (size_t i = job->first + first; i < job->first + end; i++) {
        struct span span = targets->spans[i];
        if (put_row(out, sam_hdr_tid2name(job->header, span.contig), span,
                    targets->text.s + targets->names[i], totals_of_region(job->segments, span)))
            return fail_memory(error);
    }
    return 0;
}

/* A window is any segment but its contig's first and last. */
static int put_windows(void *context, size_t first, size_t end, kstring_t *out, struct error *error)
{
    const struct rows *job = context;
    const struct segments *segments = job->segments;
    int32_t contig = 0;
    for (size_t i = job->first + first; i < job->first + end; i++) {
        while (segments->firsts[contig + 1] <= i)
            contig++;
        if (i == segments->firsts[contig] || segments->ends[i] == UINT32_MAX)
            continue;
        struct span span = {contig, segments->ends[i - 1], segments->ends[i]};
        if (put_row(out, sam_hdr_tid2name(job->header, contig), span, ".",
                    totals_of_segments(segments, i, i + 1)))
            return fail_memory(error);
    }
    return 0;
}

int write_region_depth(FILE *out, const struct findings *findings, struct error *error)
{
    const struct census *census = findings->census;
    const struct named_regions *targets = census->segments->targets;
    size_t count = !depth_is_known(census) ? 0 : targets ? targets->count : census->segments->count;
    struct rows job = {census->segments, census->setting.header, 0};
    struct parts parts = {0};
    int status = 0;
    fputs("#contig\tstart\tend\tname\tmean_depth", out);
    for (int i = 0; i < N_THRESHOLDS; i++)
        fprintf(out, "\tfraction_at_%ux", depth_thresholds[i]);
    fputc('\n', out);
    for (; job.first < count && status == 0; job.first += ROWS_AT_A_TIME) {
        status = parts_make(&parts, census->setting.team, MIN_OF(count - job.first, ROWS_AT_A_TIME),
                            ROWS_IN_PART, targets ? put_targets : put_windows, &job, error);
        for (size_t i = 0; i < parts.count && status == 0; i++)
            fwrite(ks_c_str(&parts.part[i]), 1, parts.part[i].l, out);
    }
    parts_free(&parts);
    return status;
}

void add_target_metrics(json_t *metrics, const struct segments *segments)
{
    uint64_t size = 0, depth_sum = 0, positions[N_THRESHOLDS] = {0};
    for (size_t segment = 1; segments && segment < segments->count; segment++) {
        if (!segments->on_target[segment])
            continue;
        struct segment_totals totals = totals_of_segments(segments, segment, segment + 1);
        size += segments->ends[segment] - segments->ends[segment - 1];
        depth_sum += totals.depth_sum;
        for (int i = 0; i < N_THRESHOLDS; i++)
            positions[i] += totals.positions[i];
    }
    put_ratio(metrics, "on_target_fraction", depth_sum,
              segments ? segments->totals[segments->count - 1].depth_sum : 0);
    put_ratio(metrics, "target_mean_depth", depth_sum, size);
    for (int i = 0; i < N_THRESHOLDS; i++) {
        char name[64];
        snprintf(name, sizeof name, "target_fraction_at_%ux", depth_thresholds[i]);
        put_ratio(metrics, name, positions[i], size);
    }
}
