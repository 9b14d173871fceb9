/* The SN section of stats. Where samtools divides in single precision, so does this. */
#include <inttypes.h>
#include <math.h>

#include "report/stats_sections.h"

enum { BOTH_MAPPED = BAM_FUNMAP | BAM_FMUNMAP, PROPER = BAM_FPAIRED | BAM_FPROPER_PAIR };

static void put_count(const struct stats_report *report, const char *label, uint64_t count)
{
    fprintf(report->out, "SN\t%s:\t%" PRId64 "\n", label, (int64_t)count);
}

static void put_real(const struct stats_report *report, const char *label, int decimals,
                     double value)
{
    fprintf(report->out, "SN\t%s:\t%.*f\n", label, decimals, value);
}

static float ratio(uint64_t part, uint64_t whole)
{
    return whole ? (float)part / (float)whole : 0;
}

static uint64_t primary(const uint64_t *classes, uint32_t set, uint32_t clear)
{
    return count_class(classes, set, clear | NOT_PRIMARY);
}

static uint64_t in_first(const uint64_t *classes)
{
    return primary(classes, 0, BAM_FPAIRED) +
           primary(classes, BAM_FPAIRED | BAM_FREAD1, BAM_FREAD2);
}

static uint64_t in_last(const uint64_t *classes)
{
    return primary(classes, BAM_FPAIRED | BAM_FREAD2, BAM_FREAD1);
}

static void put_reads(const struct stats_report *report)
{
    const struct stats_tally *tally = report->tally;
    const uint64_t *reads = tally->reads;
    put_count(report, "raw total sequences", tally->n_filtered + primary(reads, 0, 0));
    put_count(report, "filtered sequences", tally->n_filtered);
    put_count(report, "sequences", primary(reads, 0, 0));
    put_count(report, "is sorted", !report->census->stats_order.broken);
    put_count(report, "1st fragments", in_first(reads));
    put_count(report, "last fragments", in_last(reads));
    put_count(report, "reads mapped", primary(reads, 0, BAM_FUNMAP));
    put_count(report, "reads mapped and paired", primary(reads, BAM_FPAIRED, BOTH_MAPPED));
    put_count(report, "reads unmapped", primary(reads, BAM_FUNMAP, 0));
    put_count(report, "reads properly paired", primary(reads, PROPER, BOTH_MAPPED));
    put_count(report, "reads paired", primary(reads, BAM_FPAIRED, 0));
    put_count(report, "reads duplicated", count_class(reads, BAM_FDUP, 0));
    put_count(report, "reads MQ0", primary(reads, 0, BAM_FUNMAP | CLASS_MAPQ));
    put_count(report, "reads QC failed", primary(reads, BAM_FQCFAIL, 0));
    put_count(report, "non-primary alignments", tally->n_secondary);
    put_count(report, "supplementary alignments", tally->n_supplementary);
}

static void put_bases(const struct stats_report *report)
{
    const struct stats_tally *tally = report->tally;
    const uint64_t *bases = tally->bases, total = primary(bases, 0, 0);
    put_count(report, "total length", total);
    put_count(report, "total first fragment length", in_first(bases));
    put_count(report, "total last fragment length", in_last(bases));
    put_count(report, "bases mapped", primary(bases, 0, BAM_FUNMAP));
    put_count(report, "bases mapped (cigar)", tally->cigar_bases);
    put_count(report, "bases trimmed", tally->trimmed_bases);
    put_count(report, "bases duplicated", count_class(bases, BAM_FDUP, 0));
    put_count(report, "mismatches", tally->edits);
    fprintf(report->out, "SN\terror rate:\t%e\n", ratio(tally->edits, tally->cigar_bases));
    put_real(report, "average length", 0, report->mean_length);
    put_real(report, "average first fragment length", 0,
             ratio(in_first(bases), in_first(tally->reads)));
    put_real(report, "average last fragment length", 0,
             ratio(in_last(bases), in_last(tally->reads)));
    put_count(report, "maximum length", report->longest);
    put_count(report, "maximum first fragment length", report->census->longest[FIRST_FRAGMENT]);
    put_count(report, "maximum last fragment length", report->census->longest[LAST_FRAGMENT]);
    put_real(report, "average quality", 1, total ? (double)report->quality_sum / (double)total : 0);
}

static void put_pairs(const struct stats_report *report)
{
    const uint64_t *reads = report->tally->reads;
    uint64_t pairs[N_ORIENTATIONS] = {0};
    double n_main = 0, mean = 0, variance = 0;
    for (size_t i = 0; i < report->n_inserts; i++)
        add_counters(pairs, report->inserts[i].pairs, sizeof pairs);
    for (size_t i = 0; i < report->n_main_inserts; i++) {
        n_main += (double)report->inserts[i].total;
        mean += (double)(report->inserts[i].size * report->inserts[i].total);
    }
    mean /= fmax(n_main, 1);
    /* samtools leaves size 0 out of the spread, but not out of the mean. */
    for (size_t i = 0; i < report->n_main_inserts; i++) {
        const struct insert_row *row = &report->inserts[i];
        double distance = (double)row->size - mean;
        variance += row->size ? (double)row->total * distance * distance / n_main : 0;
    }
    put_real(report, "insert size average", 1, mean);
    put_real(report, "insert size standard deviation", 1, sqrt(variance));
    put_count(report, "inward oriented pairs", pairs[INWARD]);
    put_count(report, "outward oriented pairs", pairs[OUTWARD]);
    put_count(report, "pairs with other orientation", pairs[SAME_STRAND]);
    put_count(report, "pairs on different chromosomes",
              primary(reads, BAM_FPAIRED | CLASS_MATE_ELSEWHERE, BOTH_MAPPED) / 2);
    put_real(report, "percentage of properly paired reads (%)", 1,
             ratio(100 * primary(reads, PROPER, BOTH_MAPPED), primary(reads, 0, 0)));
}

/* samtools takes the threshold for the number of a bin, which it is with the default bins. */
static void put_targets(const struct stats_report *report)
{
    const struct census *census = report->census;
    const uint64_t *bins = depth_totals(census->depth)->bins;
    uint64_t size = 0, deep = 0;
    for (uint32_t i = 0; i < census->work.targets.count; i++) {
        const struct span *span = &census->work.targets.spans[i];
        int64_t end = span->end == SPAN_OPEN_END
                          ? sam_hdr_tid2len(census->setting.header, span->contig)
                          : span->end;
        size += (uint64_t)MAX_OF(end - span->start, 0);
    }
    if (size == 0)
        return;
    for (uint64_t bin = report->style->depth_threshold + 1ULL;
         bin < census->setting.options->depth_bins.count + 2; bin++)
        deep += bins[bin];
    put_count(report, "bases inside the target", size);
    fprintf(report->out, "SN\tpercentage of target genome with coverage > %u (%%):\t%.2f\n",
            report->style->depth_threshold, ratio(100 * deep, size));
}

void write_summary_numbers(const struct stats_report *report)
{
    begin_section(report, "SN", "summary numbers, defined in man bamsift-stats");
    put_reads(report);
    put_bases(report);
    put_pairs(report);
    put_targets(report);
}
