/* bamsift stats */
#include "cli/common.h"

#define COUNTING(member) FIELD(plan.reports.counting.member)
#define STYLE(member) FIELD(plan.reports.style.member)

enum { MOST_DEPTH_BINS = 1 << 24 };

static int reject_duplicates(const char *text, void *field, struct error *error)
{
    (void)text;
    return parse_flags("DUP", field, error);
}

/* samtools shortens a step that is longer than the range. */
static int parse_depth_bins(const char *text, void *field, struct error *error)
{
    int64_t values[3];
    for (int i = 0; i < 3; i++) {
        char *end;
        values[i] = strtoll(text, &end, 10);
        if (end == text || *end != (i < 2 ? ',' : '\0') || values[i] < (i == 2) ||
            values[i] > INT32_MAX)
            return fail(error, "expected MIN,MAX,STEP, such as 1,1000,1");
        text = end + 1;
    }
    int64_t range = values[1] - values[0],
            step = values[2] > range + 1 ? MAX_OF(range, 1) : values[2];
    if (range < 0 || range / step >= MOST_DEPTH_BINS)
        return fail(error, "expected from 1 to %d bins", MOST_DEPTH_BINS);
    *(struct depth_bins *)field =
        (struct depth_bins){(uint32_t)values[0], (uint32_t)step, (uint32_t)(1 + range / step)};
    return 0;
}

static int parse_real(const char *text, double least, double most, double *value,
                      struct error *error)
{
    char *end;
    *value = strtod(text, &end);
    return end > text && !*end && *value >= least && *value <= most
               ? 0
               : fail(error, "expected a number from %.0f to %.0f", least, most);
}

static int parse_share(const char *text, void *field, struct error *error)
{
    return parse_real(text, 0, 1, field, error);
}

static int parse_bin_size(const char *text, void *field, struct error *error)
{
    double size;
    if (parse_real(text, 1, INT32_MAX, &size, error))
        return -1;
    *(uint32_t *)field = (uint32_t)size;
    return 0;
}

static const struct setting settings[] = {
    {'r', "ref-seq", "FASTA", set_text, FIELD(plan.reference),
     "the reference, for mismatches by cycle and GC depth"},
    {'d', "remove-dups", NULL, reject_duplicates, COUNTING(stats.rejected_flags),
     "leave out duplicates"},
    {'f', "required-flag", "FLAGS", replace_flags, COUNTING(stats.required_flags),
     "count only records with all of these flags"},
    {'F', "filtering-flag", "FLAGS", parse_flags, COUNTING(stats.rejected_flags),
     "leave out records with any of these flags"},
    {'l', "read-length", "N", parse_count, COUNTING(stats.length),
     "count only reads of this length"},
    {'I', "id", "NAME", set_text, COUNTING(only_group), "count only this read group or sample"},
    {'t', "target-regions", "FILE", set_text, FIELD(plan.reports.stats_targets),
     "count only these regions: contig, start from 1, end"},
    {'g', "cov-threshold", "N", parse_count, STYLE(depth_threshold),
     "report the share of targets deeper than N [0]"},
    {'c', "coverage", "MIN,MAX,STEP", parse_depth_bins, COUNTING(depth_bins),
     "the bins of depth [1,1000,1]"},
    {'p', "remove-overlaps", NULL, set_true, COUNTING(remove_overlaps),
     "count the overlap of two mates once"},
    {0, "GC-depth", "N", parse_bin_size, COUNTING(gc_bin),
     "the size of the bins of GC depth [20000]"},
    {'i', "insert-size", "N", parse_count, COUNTING(stats.largest_insert),
     "the largest insert size, or 0 for any [8000]"},
    {'m', "most-inserts", "SHARE", parse_share, STYLE(main_inserts),
     "describe this share of the inserts [0.99]"},
    {'x', "sparse", NULL, set_true, STYLE(sparse_inserts),
     "leave out insert sizes that no pair has"},
    {'q', "trim-quality", "N", parse_count, COUNTING(stats.trim_quality),
     "count the bases that BWA would trim at this quality"},
    {'S', "split", "TAG", set_text, FIELD(plan.reports.split_tag),
     "also write a file for each value of this tag"},
    {'P', "split-prefix", "PREFIX", set_text, FIELD(plan.reports.split_prefix),
     "begin those files' names with this [the input]"},
    {'X', "customized-index-file", NULL, set_true, FIELD(index_named),
     "the index is named after the input"},
    {0, "ref-stats", NULL, set_true, STYLE(reference_stats), "describe the reference too"},
    {0, "ref-stats-chunk", "N", set_nothing, 0, NULL},
    {'s', "sam", NULL, set_nothing, 0, NULL},
    {'h', NULL, NULL, set_true, FIELD(help), NULL},
    {0},
};

static int finish_stats(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    const char *reference = plan->reference;
    int n_files = 1 + request->index_named;
    if (request->index_named && argc < n_files)
        return fail(error, "-X expects an input and its index");
    if (take_input(request, MIN_OF(argc, 1), argv, error))
        return -1;
    /* As in samtools, --reference serves only to decode CRAM. */
    plan->reference = reference;
    plan->input.reference = plan->input.reference ? plan->input.reference : reference;
    plan->input.index_path = request->index_named ? argv[1] : plan->input.index_path;
    plan->input.regions = argv + n_files;
    plan->input.n_regions = MAX_OF(argc - n_files, 0);
    plan->input.merge_regions = true;
    if (plan->reports.style.depth_threshold && !plan->reports.stats_targets &&
        !plan->input.n_regions)
        return fail(error, "-g needs regions, or targets from -t");
    if (plan->reports.split_tag && strlen(plan->reports.split_tag) != 2)
        return fail(error, "-S expects a tag of two characters, such as RG");
    return request_report(request, REPORT_STATS, "-", error);
}

const struct command stats_command = {
    .name = "stats",
    .arguments = "[INPUT [REGION...]]",
    .summary = "Describe reads and alignments, as samtools stats does",
    .tables = (const struct setting *const[]){settings, reference_settings, input_settings,
                                              run_settings, NULL},
    .finish = finish_stats,
};
