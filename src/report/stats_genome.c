/* The sections of stats that describe places on the genome: COV, GCD and RFS. */
#include <inttypes.h>
#include <math.h>

#include "io/composition.h"
#include "report/stats_sections.h"

void write_depth_histogram(const struct stats_report *report)
{
    const struct depth_bins shape = report->census->setting.options->depth_bins;
    const uint64_t *bins = depth_totals(report->census->depth)->bins;
    int64_t below = (int64_t)shape.min - 1;
    begin_section(report, "COV", "depths; the highest of them; positions");
    if (bins[0])
        fprintf(report->out, "COV\t[<%u]\t%" PRId64 "\t%" PRIu64 "\n", shape.min, below, bins[0]);
    for (uint32_t bin = 1; bin <= shape.count; bin++, below += shape.step)
        if (bins[bin])
            fprintf(report->out, "COV\t[%" PRId64 "-%" PRId64 "]\t%" PRId64 "\t%" PRIu64 "\n",
                    below + 1, below + shape.step, below + shape.step, bins[bin]);
    if (bins[shape.count + 1])
        fprintf(report->out, "COV\t[%" PRId64 "<]\t%" PRId64 "\t%" PRIu64 "\n", below, below,
                bins[shape.count + 1]);
}

/* A bin is sorted by its key: its GC percentage, then its reads. */
enum { GC_SHIFT = 56 };

static void key_gc_bins(const struct census *census, struct count_list reads, uint64_t *keys)
{
    const struct keyed_count *gc = sparse_range(census->gc_bases, 0, UINT64_MAX).items,
                             *lengths = sparse_range(census->gc_lengths, 0, UINT64_MAX).items;
    for (size_t i = 0; i < reads.count; i++)
        keys[i] = (uint64_t)rint(100.0 * (double)gc[i].count / fmax((double)lengths[i].count, 1))
                      << GC_SHIFT |
                  reads.items[i].count;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static double reads_at_percentile(const uint64_t *keys, size_t count, int percent)
{
    double rank = fmin(fmax(percent * (double)(count + 1) / 100, 1), (double)count);
    size_t below = (size_t)rank - 1, above = MIN_OF(below + 1, count - 1);
    return (double)(keys[below] % (1ULL << GC_SHIFT)) +
           (rank - floor(rank)) * (double)(keys[above] - keys[below]);
}

int write_gc_depth(const struct stats_report *report, struct error *error)
{
    static const int percentiles[] = {10, 25, 50, 75, 90};
    const struct census *census = report->census;
    struct count_list reads = sparse_range(census->gc_reads, 0, UINT64_MAX);
    size_t count = reads.count;
    uint64_t *keys = calloc(count + 1, sizeof *keys);
    if (!keys)
        return fail_memory(error);
    key_gc_bins(census, reads, keys);
    qsort(keys, count, sizeof *keys, compare_keys);
    begin_section(report, "GCD",
                  "GC content in percent; percent of bins with at most that; 10th, 25th, 50th, "
                  "75th and 90th percentile of depth");
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] >> GC_SHIFT == keys[first] >> GC_SHIFT)
            end++;
        fprintf(report->out, "GCD\t%.1f\t%.3f", (double)(keys[first] >> GC_SHIFT),
                100.0 * (double)end / (double)count);
        for (size_t i = 0; i < COUNT_OF(percentiles); i++)
            fprintf(report->out, "\t%.3f",
                    reads_at_percentile(keys + first, end - first, percentiles[i]) *
                        report->mean_length / census->setting.options->gc_bin);
        fputc('\n', report->out);
    }
    free(keys);
    return 0;
}

struct reference_row {
    struct span span;
    int64_t end, length, n; /* the last, like `gc`, is -1 without a reference */
    float gc;
};

struct reference_rows {
    const struct census *census;
    struct reference_row *rows;
};

static int fill_reference_row(void *context, size_t index, struct error *error)
{
    const struct reference_rows *job = context;
    const struct census *census = job->census;
    const struct span *targets = census->work.targets.spans;
    struct span span = targets ? targets[index] : (struct span){(int32_t)index, 0, SPAN_OPEN_END};
    int64_t whole = sam_hdr_tid2len(census->setting.header, span.contig),
            end = span.end == SPAN_OPEN_END ? whole : span.end;
    struct reference_row *row = &job->rows[index];
    struct composition bases;
    *row = (struct reference_row){span, end, MIN_OF(end - span.start, whole), -1, -1};
    if (!census->work.stats_rules.mismatches)
        return 0;
    span.end = saturate_u32((uint64_t)end);
    if (count_composition(census->setting.reference, span, &bases, error))
        return -1;
    row->gc = bases.gc ? (float)bases.gc / (float)(bases.gc + bases.at) : 0;
    row->n = (int64_t)bases.n;
    return 0;
}

static void write_reference_totals(const struct stats_report *report,
                                   const struct reference_row *rows, size_t n_rows)
{
    int64_t count = 0, shortest = 0, longest = 0, total = 0;
    float gc = 0;
    for (const struct reference_row *row = rows; row < rows + n_rows; row++) {
        if (row->length <= 0)
            continue;
        shortest = count++ ? MIN_OF(shortest, row->length) : row->length;
        longest = MAX_OF(longest, row->length);
        total += row->length;
        gc += row->gc;
    }
    begin_section(report, "RFS",
                  "contigs; regions; their mean GC share; their least, greatest, mean and total "
                  "length. Then for each: name; length; GC share; Ns");
    fprintf(report->out,
            "RFS\t%d\t%" PRId64 "\t%.2f\t%" PRId64 "\t%" PRId64 "\t%.2f\t%" PRId64 "\n",
            sam_hdr_nref(report->census->setting.header), count,
            count && gc >= 0 ? gc / (float)count : -1, shortest, longest,
            count ? (float)total / (float)count : -1, total);
}

int write_reference_stats(const struct stats_report *report, struct error *error)
{
    const struct census *census = report->census;
    const sam_hdr_t *header = census->setting.header;
    size_t count =
        census->work.targets.spans ? census->work.targets.count : (size_t)sam_hdr_nref(header);
    struct reference_rows job = {census, calloc(count + 1, sizeof *job.rows)};
    int status = job.rows ? team_try(census->setting.team, count, fill_reference_row, &job, error)
                          : fail_memory(error);
    if (status == 0)
        write_reference_totals(report, job.rows, count);
    for (size_t i = 0; i < count && status == 0; i++) {
        const struct reference_row *row = &job.rows[i];
        if (row->length <= 0)
            continue;
        fprintf(report->out, "RFS\t%s", sam_hdr_tid2name(header, row->span.contig));
        if (row->span.start || row->span.end != SPAN_OPEN_END)
            fprintf(report->out, ":%u-%" PRId64, row->span.start + 1, row->end);
        fprintf(report->out, "\t%" PRId64 "\t%.2f\t%" PRId64 "\n", row->length, row->gc, row->n);
    }
    free(job.rows);
    return status;
}
