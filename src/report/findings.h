/* What the reports are written from. */
#ifndef BAMSIFT_REPORT_FINDINGS_H
#define BAMSIFT_REPORT_FINDINGS_H

#include <stdio.h>

#include "census/census.h"
#include "report/flagstat.h"
#include "report/libraries.h"
#include "report/verdicts.h"

struct gates;

/* The options that change how a report is printed, but not what is counted. */
struct report_style {
    bool bundled; /* among qc's reports, which leave out what they cannot give instead of failing */
    enum flagstat_style flagstat;
    double main_inserts; /* the share of pairs that stats describes */
    uint32_t depth_threshold;
    bool sparse_inserts, reference_stats, no_coverage_header;
};

struct findings {
    const struct census *census; /* finished */
    const struct report_style *style;
    const struct verdict_counts *verdicts; /* NULL unless rules chose the records */
    const struct screen_counts *screen;    /* NULL without one */
    const struct libraries *libraries;     /* NULL unless this run marked duplicates */
    int32_t region_contig;                 /* of coverage's region */
    const char *split_tag;                 /* for one part of stats -S */
    struct json_t *description;            /* with COUNT_METRICS */
    struct json_t *shard;                  /* what a shard adds to the JSON report */
    const struct gates *gates;
    const char *sample;                /* the name that the page and MultiQC show */
    const struct findings *other_side; /* which has a description only if it was counted too */
};

typedef int report_writer(FILE *out, const struct findings *findings, struct error *error);

/* A key of a list of counts is a value above these bits, and the caller's label in them. */
enum { LABEL_BITS = 2 };

/* Appends a tally's table and its rare values. The caller
 * frees `items`. Fails only for want of memory. */
CHECKED int append_counts(struct count_list *list, const uint64_t *dense, size_t n_dense,
                          struct count_list rare, uint32_t label);
struct count_list rare_counts(const struct census *census, enum rare_kind kind,
                              uint32_t first_table, uint32_t last_table);

/* Whether the order allowed depth along the contigs to be counted. */
bool depth_is_known(const struct census *census);

#endif
