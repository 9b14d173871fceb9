/* Inside the stats report: its sections, and the totals that several of them need. */
#ifndef BAMSIFT_REPORT_STATS_SECTIONS_H
#define BAMSIFT_REPORT_STATS_SECTIONS_H

#include "report/findings.h"

/* Pairs of one insert size. */
struct insert_row {
    uint64_t size, pairs[N_ORIENTATIONS], total;
};

struct stats_report {
    FILE *out;
    const struct report_style *style;
    const struct census *census;
    const struct stats_tally *tally;
    uint64_t longest, quality_sum;
    uint32_t highest_quality;
    float mean_length;
    struct insert_row *inserts; /* those that occur */
    size_t n_inserts, n_main_inserts;
};

/* stats.c: the comment that begins a section. */
void begin_section(const struct stats_report *report, const char *name, const char *description);

/* stats_numbers.c */
void write_summary_numbers(const struct stats_report *report);

/* stats_cycles.c */
uint64_t row_total(const struct stats_tally *tally, uint32_t row);
void write_quality_cycles(const struct stats_report *report);
void write_letter_cycles(const struct stats_report *report);
void write_barcodes(const struct stats_report *report);
void write_indel_cycles(const struct stats_report *report);

/* stats_genome.c */
void write_depth_histogram(const struct stats_report *report);
CHECKED int write_gc_depth(const struct stats_report *report, struct error *error);
CHECKED int write_reference_stats(const struct stats_report *report, struct error *error);

#endif
