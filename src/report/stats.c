/* The order of stats' sections, and its plain histograms. */
#include "report/stats.h"

#include <inttypes.h>

#include "report/stats_sections.h"

/* More rows of lengths than this are binned in qc, whose files must stay small enough for MultiQC.
 */
enum { MOST_LENGTH_ROWS = 20000 };

void begin_section(const struct stats_report *report, const char *name, const char *description)
{
    fprintf(report->out, "# %s: %s\n", name, description);
}

/* Both mates were counted, and samtools halves each count on its own. */
static int list_inserts(struct stats_report *report)
{
    struct count_list list = {0};
    int status = 0;
    for (uint32_t way = 0; way < N_ORIENTATIONS && status == 0; way++)
        status = append_counts(&list, report->tally->inserts[way], DENSE_INSERTS,
                               rare_counts(report->census, RARE_INSERT, way, way), way);
    if (status == 0 && !(report->inserts = calloc(list.count + 1, sizeof *report->inserts)))
        status = -1;
    count_list_settle(&list);
    uint64_t total = 0, so_far = 0, largest = report->census->work.stats_rules.largest_insert;
    for (size_t i = 0; i < list.count && status == 0; i++) {
        uint64_t size = list.items[i].key >> LABEL_BITS, pairs = list.items[i].count / 2;
        if (pairs == 0 || (largest && size > largest))
            continue;
        report->n_inserts +=
            report->n_inserts == 0 || report->inserts[report->n_inserts - 1].size != size;
        struct insert_row *row = &report->inserts[report->n_inserts - 1];
        row->size = size;
        row->pairs[list.items[i].key % (1 << LABEL_BITS)] = pairs;
        row->total += pairs;
        total += pairs;
    }
    while (report->n_main_inserts < report->n_inserts &&
           (double)so_far / (double)total <= report->style->main_inserts)
        so_far += report->inserts[report->n_main_inserts++].total;
    free(list.items);
    return status;
}

static void total_reads(struct stats_report *report)
{
    const uint64_t *longest = report->census->longest;
    uint64_t reads = count_class(report->tally->reads, 0, NOT_PRIMARY);
    report->longest = MAX_OF(longest[0], MAX_OF(longest[1], longest[2]));
    report->mean_length =
        reads ? (float)count_class(report->tally->bases, 0, NOT_PRIMARY) / (float)reads : 0;
    for (uint32_t quality = 0; quality < N_QUALITIES; quality++) {
        uint64_t count = row_total(report->tally, quality_row(FIRST_FRAGMENT, quality)) +
                         row_total(report->tally, quality_row(LAST_FRAGMENT, quality));
        report->quality_sum += count * quality;
        report->highest_quality = count ? quality : report->highest_quality;
    }
}

/* Bins in a row that hold the same count share a line, and the last such run has none. */
static void write_gc(const struct stats_report *report, const char *name, enum fragment fragment)
{
    const uint64_t *starts = report->tally->gc_starts[fragment],
                   *ends = report->tally->gc_ends[fragment];
    uint64_t reads = starts[0] - ends[0];
    begin_section(report, name, "GC content in percent; reads");
    for (int first = 0, bin = 1; bin < GC_BINS; bin++) {
        if (starts[bin] == ends[bin])
            continue;
        fprintf(report->out, "%s\t%.2f\t%" PRIu64 "\n", name, (first + bin) * 50.0 / (GC_BINS - 1),
                reads);
        reads += starts[bin] - ends[bin];
        first = bin;
    }
}

static void write_inserts(const struct stats_report *report)
{
    begin_section(report, "IS", "insert size; pairs; inward, outward and other pairs");
    for (uint64_t i = 0, size = 0; i < report->n_main_inserts; i++, size++) {
        const struct insert_row *row = &report->inserts[i];
        for (; size < row->size && !report->style->sparse_inserts; size++)
            fprintf(report->out, "IS\t%" PRIu64 "\t0\t0\t0\t0\n", size);
        fprintf(report->out,
                "IS\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", row->size,
                row->total, row->pairs[INWARD], row->pairs[OUTWARD], row->pairs[SAME_STRAND]);
    }
}

static int write_lengths(const struct stats_report *report, const char *name, uint32_t first,
                         uint32_t last)
{
    const struct scale bins = {10, 9};
    struct count_list list = {0};
    int status = 0;
    for (uint32_t fragment = first; fragment <= last && status == 0; fragment++)
        status =
            append_counts(&list, report->tally->lengths[fragment], DENSE_CYCLES,
                          rare_counts(report->census, RARE_STATS_LENGTH, fragment, fragment), 0);
    bool binned = report->style->bundled && list.count > MOST_LENGTH_ROWS;
    for (size_t i = 0; i < list.count; i++) {
        uint32_t length = (uint32_t)(list.items[i].key >> LABEL_BITS);
        list.items[i].key = binned ? scale_bin_start(bins, scale_bin(bins, length)) : length;
    }
    count_list_settle(&list);
    begin_section(report, name,
                  binned ? "read length, rounded down to ten bits; reads" : "read length; reads");
    for (size_t i = 0; i < list.count; i++)
        fprintf(report->out, "%s\t%" PRIu64 "\t%" PRIu64 "\n", name, list.items[i].key,
                list.items[i].count);
    free(list.items);
    return status;
}

static void write_mapqs_and_indels(const struct stats_report *report)
{
    const struct stats_tally *tally = report->tally;
    begin_section(
        report, "MAPQ",
        "mapping quality; mapped primary reads that are neither QC failures nor duplicates");
    for (size_t mapq = 0; mapq < COUNT_OF(tally->mapqs); mapq++)
        if (tally->mapqs[mapq])
            fprintf(report->out, "MAPQ\t%zu\t%" PRIu64 "\n", mapq, tally->mapqs[mapq]);
    begin_section(report, "ID", "length; insertions; deletions");
    for (int i = 0; i < LONGEST_INDEL; i++)
        if (tally->indel_lengths[0][i] || tally->indel_lengths[1][i])
            fprintf(report->out, "ID\t%d\t%" PRIu64 "\t%" PRIu64 "\n", i + 1,
                    tally->indel_lengths[0][i], tally->indel_lengths[1][i]);
}

static void write_opening(const struct stats_report *report, const struct findings *findings)
{
    const uint64_t *sums = report->tally->checksums;
    /* MultiQC and plot-bamstats know the format by these words. */
    fputs("# This file was produced by samtools stats' counterpart in bamsift, and plot-bamstats "
          "can draw it\n",
          report->out);
    if (findings->split_tag)
        fprintf(report->out, "# It describes the records with one value of the tag %s.\n",
                findings->split_tag);
    if (!report->census->long_cycles && report->longest > DENSE_CYCLES)
        fprintf(report->out, "# Tables by cycle stop at cycle %d; bamsift stats gives them all.\n",
                DENSE_CYCLES);
    begin_section(report, "CHK", "sums of the CRC32s of names, sequences and qualities");
    fprintf(report->out, "CHK\t%08x\t%08x\t%08x\n", (uint32_t)sums[0], (uint32_t)sums[1],
            (uint32_t)sums[2]);
}

static int write_sections(const struct stats_report *report, struct error *error)
{
    write_summary_numbers(report);
    write_quality_cycles(report);
    write_gc(report, "GCF", FIRST_FRAGMENT);
    write_gc(report, "GCL", LAST_FRAGMENT);
    write_letter_cycles(report);
    write_barcodes(report);
    write_inserts(report);
    if (write_lengths(report, "RL", FIRST_FRAGMENT, OTHER_FRAGMENT) ||
        write_lengths(report, "FRL", FIRST_FRAGMENT, FIRST_FRAGMENT) ||
        write_lengths(report, "LRL", LAST_FRAGMENT, LAST_FRAGMENT))
        return fail_memory(error);
    write_mapqs_and_indels(report);
    write_indel_cycles(report);
    if (report->census->stats_order.broken || !depth_totals(report->census->depth)->sorted) {
        fputs("# COV and GCD are left out, because the records are not sorted by coordinate.\n",
              report->out);
    } else {
        write_depth_histogram(report);
        if (write_gc_depth(report, error))
            return -1;
    }
    return report->style->reference_stats ? write_reference_stats(report, error) : 0;
}

int write_stats(FILE *out, const struct findings *findings, struct error *error)
{
    const struct census *census = findings->census;
    struct stats_report report = {
        .out = out, .style = findings->style, .census = census, .tally = census->work.stats};
    if (census->work.targets.spans && census->stats_order.broken)
        return fail(error, "%s: targets need records that are sorted by coordinate",
                    census->setting.input_name);
    total_reads(&report);
    int status = list_inserts(&report) ? fail_memory(error) : 0;
    if (status == 0) {
        write_opening(&report, findings);
        status = write_sections(&report, error);
    }
    free(report.inserts);
    return status;
}
