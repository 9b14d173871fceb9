/* bamsift flagstat */
#include "cli/common.h"

static int parse_style(const char *text, void *field, struct error *error)
{
    static const char *const styles[] = {
        [FLAGSTAT_TEXT] = "default", [FLAGSTAT_TSV] = "tsv", [FLAGSTAT_JSON] = "json"};
    return parse_word(text, styles, COUNT_OF(styles), field, error);
}

static const struct setting settings[] = {
    {'O', "output-fmt", "FORMAT", parse_style, FIELD(plan.reports.style.flagstat),
     "default, tsv or json"},
    {0},
};

static int finish_flagstat(struct request *request, int argc, char **argv, struct error *error)
{
    request->plan.input.cram_fields = SAM_FLAG | SAM_MAPQ | SAM_RNAME | SAM_RNEXT;
    if (take_input(request, argc, argv, error))
        return -1;
    return request_report(request, REPORT_FLAGSTAT, "-", error);
}

const struct command flagstat_command = {
    .name = "flagstat",
    .arguments = "[INPUT]",
    .summary = "Count records by their flags, as samtools flagstat does",
    .tables = (const struct setting *const[]){settings, input_settings, run_settings, NULL},
    .finish = finish_flagstat,
};
