#include "report/contig_tables.h"

#include <inttypes.h>

static int fail_unsorted(const struct census *census, struct error *error)
{
    return fail(error, "%s: the records are not sorted by coordinate (bamsift sort does that)",
                census->setting.input_name);
}

int write_idxstats(FILE *out, const struct findings *findings, struct error *error)
{
    const struct contig_totals *contigs = findings->census->contigs + 1;
    const sam_hdr_t *header = findings->census->setting.header;
    for (int id = -1; id < sam_hdr_nref(header) && !findings->style->bundled; id++)
        if (!contig_is_unbroken(&contigs[id]))
            return fail_unsorted(findings->census, error);
    for (int id = 0; id < sam_hdr_nref(header); id++)
        fprintf(out, "%s\t%" PRId64 "\t%" PRIu64 "\t%" PRIu64 "\n", sam_hdr_tid2name(header, id),
                sam_hdr_tid2len(header, id), contigs[id].mapped, contigs[id].unmapped);
    fprintf(out, "*\t0\t%" PRIu64 "\t%" PRIu64 "\n", contigs[-1].mapped, contigs[-1].unmapped);
    return 0;
}

static double mean_or_zero(uint64_t sum, uint64_t count)
{
    return count ? (double)sum / (double)count : 0;
}

static void write_coverage_row(FILE *out, const struct census *census, int id)
{
    const struct coverage_rules *rules = &census->work.coverage_rules;
    const struct contig_totals *t = &census->contigs[id + 1];
    const sam_hdr_t *header = census->setting.header;
    int64_t end =
        rules->end && rules->end != SPAN_OPEN_END ? rules->end : sam_hdr_tid2len(header, id);
    double length = (double)(end - rules->start);
    fprintf(out, "%s\t%" PRId64 "\t%" PRId64 "\t%" PRIu64 "\t%" PRIu64 "\t%g\t%g\t%.3g\t%.3g\n",
            sam_hdr_tid2name(header, id), (int64_t)rules->start + 1, end, t->selected, t->covered,
            100.0 * (double)t->covered / length, (double)t->depth_sum / length,
            mean_or_zero(t->quality_sum, t->n_qualities), mean_or_zero(t->mapq_sum, t->selected));
}

int write_coverage(FILE *out, const struct findings *findings, struct error *error)
{
    const struct census *census = findings->census;
    const struct report_style *style = findings->style;
    int n_contigs = sam_hdr_nref(census->setting.header);
    if (!depth_is_known(census) && !style->bundled)
        return fail_unsorted(census, error);
    if (!style->no_coverage_header && (n_contigs || style->bundled))
        fputs("#rname\tstartpos\tendpos\tnumreads\tcovbases\tcoverage\tmeandepth\tmeanbaseq\tmeanma"
              "pq\n",
              out);
    if (!depth_is_known(census))
        return 0;
    if (census->work.coverage_rules.end) {
        write_coverage_row(out, census, findings->region_contig);
        return 0;
    }
    /* samtools lists the contigs without reads last. */
    for (int empty = 0; empty < 2; empty++)
        for (int id = 0; id < n_contigs; id++)
            if ((census->contigs[id + 1].piled == 0) == empty)
                write_coverage_row(out, census, id);
    return 0;
}
