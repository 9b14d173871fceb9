/* Every kind of report, and what a command asks of them. */
#ifndef BAMSIFT_REPORT_REPORTS_H
#define BAMSIFT_REPORT_REPORTS_H

#include "report/gates.h"

enum report {
    REPORT_FLAGSTAT,
    REPORT_STATS,
    REPORT_IDXSTATS,
    REPORT_COVERAGE,
    REPORT_SUMMARY,
    REPORT_JSON,
    REPORT_GATES,
    REPORT_DEPTH,
    REPORT_PAGE,
    REPORT_MULTIQC_METRICS,
    REPORT_MULTIQC_QUALITY,
    REPORT_MULTIQC_REJECTS,
    N_REPORTS
};

/* What a run must have for a kind of report to be written. */
enum { WITH_GATES = 1, WITH_REGIONS = 2, WITH_VERDICTS = 4 };

struct report_kind {
    const char *ending; /* of its name, after qc's prefix */
    uint32_t counts;    /* that it needs from a census */
    report_writer *write;
    uint32_t only_with;
};

extern const struct report_kind report_kinds[N_REPORTS];

struct report_plan {
    char *paths[N_SIDES][N_REPORTS]; /* of those wanted, if they apply */
    const char *samples[N_SIDES];    /* the prefixes, without their folders */
    struct gates *gates;             /* which receive their verdicts */
    struct census_options counting;
    struct report_style style;
    const char *depth_targets, *stats_targets, *split_tag, *split_prefix;
    uint32_t options_digest; /* of those that shards must share */
    char **shard_paths;      /* to be gathered, in place of an input */
    int n_shard_paths;
};

struct report_plan default_report_plan(void);

/* What a census of that side must count; 0 if none is needed. */
uint32_t counts_wanted(const struct report_plan *plan, enum side side);

#endif
