/* bamsift coverage */
#include "cli/common.h"

#define RULE(member) FIELD(plan.reports.counting.coverage.member)

static const char no_plots[] = "only the table is supported";

/* Nothing is capped, so a cap that samtools could reach would give another table. */
static int check_depth_cap(const char *text, void *field, struct error *error)
{
    int64_t cap;
    (void)field;
    if (parse_number(text, 0, INT32_MAX, &cap, error))
        return -1;
    return cap == 0 || cap >= 1000000
               ? 0
               : fail(error, "depth is never capped; only 0, or 1000000 and up, are accepted");
}

static const struct setting settings[] = {
    {'r', "region", "REGION", set_text, FIELD(region), "describe only this region; needs an index"},
    {'l', "min-read-len", "N", parse_count, RULE(min_length), "leave out shorter reads"},
    {'q', "min-MQ|min-mq", "N", parse_count, RULE(min_mapq), "leave out reads with a lower MAPQ"},
    {'Q', "min-BQ|min-bq", "N", parse_count, RULE(min_quality),
     "leave out bases with a lower quality"},
    {0, "rf|incl-flags", "FLAGS", replace_flags, RULE(any_flags),
     "count only reads with any of these flags"},
    {0, "ff|excl-flags", "FLAGS", replace_flags, RULE(rejected_flags),
     "leave out reads with any of these [0x704]"},
    {0, "min-depth", "N", parse_count, RULE(min_depth),
     "count only positions at least this deep [1]"},
    {'d', "depth", "N", check_depth_cap, 0, "accepted if 0 or at least 1000000: depth is exact"},
    {'o', "output", "FILE", set_text, FIELD(report_path), "write the table here [standard output]"},
    {'H', "no-header", NULL, set_true, FIELD(plan.reports.style.no_coverage_header),
     "leave out the header line"},
    {'h', NULL, NULL, set_true, FIELD(help), NULL},
    {'m', "histogram", NULL, NULL, 0, no_plots},
    {'A', "ascii", NULL, NULL, 0, no_plots},
    {'D', "plot-depth", NULL, NULL, 0, no_plots},
    {'w', "n-bins", "N", NULL, 0, no_plots},
    {'b', "bam-list", "FILE", NULL, 0, "name one input"},
    {0},
};

static int finish_coverage(struct request *request, int argc, char **argv, struct error *error)
{
    struct source_options *input = &request->plan.input;
    struct coverage_rules *rules = &request->plan.reports.counting.coverage;
    input->cram_fields = SAM_FLAG | SAM_RNAME | SAM_POS | SAM_MAPQ | SAM_CIGAR | SAM_SEQ | SAM_QUAL;
    input->regions = &request->region;
    input->n_regions = request->region != NULL;
    rules->min_depth = MAX_OF(rules->min_depth, 1);
    if (take_input(request, argc, argv, error))
        return -1;
    return request_report(request, REPORT_COVERAGE,
                          request->report_path ? request->report_path : "-", error);
}

const struct command coverage_command = {
    .name = "coverage",
    .arguments = "[INPUT]",
    .summary = "Tabulate depth for each contig, as samtools coverage does",
    .tables = (const struct setting *const[]){settings, input_settings, run_settings, NULL},
    .finish = finish_coverage,
};
