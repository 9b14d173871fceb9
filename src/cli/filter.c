/* bamsift filter */
#include "cli/sort.h"

#define RULE(member) FIELD(plan.recipe.rules.member)

static const struct setting rule_settings[] = {
    {'f', "require-flags", "FLAGS", parse_flags, RULE(required_flags),
     "keep records with all of these flags", RULE_FLAGS},
    {'F', "exclude-flags|excl-flags", "FLAGS", parse_flags, RULE(rejected_flags),
     "drop records with any of these flags", RULE_FLAGS},
    {'q', "min-MQ|min-mq", "N", parse_count, RULE(min_mapq), "keep records with MAPQ of at least N",
     RULE_MAPQ},
    {0, "max-errors", "N", parse_count, RULE(max_errors), "keep reads with at most N errors",
     RULE_ERRORS},
    {0, "min-identity", "SHARE", parse_fraction, RULE(min_identity),
     "keep reads with at least this identity", RULE_IDENTITY},
    {0, "max-edits", "N|N%", parse_amount, RULE(max_edits),
     "keep reads within N edits of the reference", RULE_EDITS},
    {0, "count-clips", NULL, set_true, RULE(count_clips), "make --max-edits judge soft clips too"},
    {0},
};

static const struct setting tag_settings[] = {
    {0, "tag-errors", NULL, set_true, FIELD(plan.recipe.tag_errors),
     "add the ym, yi, yd, yc and yp tags"},
    {0, "rescore", NULL, set_true, FIELD(plan.recipe.rescore),
     "add Smith-Waterman score and gain as ys and yg"},
    {0, "scoring", "M,X,O,E", parse_scoring, FIELD(plan.recipe.scoring),
     "match, mismatch, gap open and extend [1,4,6,1]"},
    {0, "flank", "N", parse_count, FIELD(plan.recipe.flank),
     "reference bases added on each side [16]"},
    {0, "band", "N", parse_count, FIELD(plan.recipe.scoring.band),
     "how far a long read may leave its path [100]"},
    {0},
};

static int parse_index_format(const char *text, void *field, struct error *error)
{
    static const char *const formats[] = {[INDEX_CSI] = "csi", [INDEX_BAI] = "bai"};
    return parse_word(text, formats, COUNT_OF(formats), field, error);
}

static int choose_bam(const char *text, void *field, struct error *error)
{
    (void)text;
    return parse_format("bam", field, error);
}

static int choose_cram(const char *text, void *field, struct error *error)
{
    (void)text;
    return parse_format("cram", field, error);
}

static const struct setting result_settings[] = {
    {'o', "output", "FILE", set_text, FIELD(plan.output.path),
     "write the records here [standard output]"},
    {'b', "bam", NULL, choose_bam, FIELD(plan.output.format), "the same as -O bam"},
    {'C', "cram", NULL, choose_cram, FIELD(plan.output.format), "the same as -O cram"},
    {0, "level", "N", parse_level, FIELD(plan.output.level), "compression level, 0 to 9 [6]"},
    {0, "sort", "ORDER", parse_order, FIELD(plan.recipe.order),
     "sort by coordinate, name, name-ascii or tag:XX"},
    {0, "write-index", NULL, set_true, FIELD(plan.output.write_index), "index the output"},
    {0, "index-format", "FORMAT", parse_index_format, FIELD(plan.output.index_format),
     "bai or csi [csi]"},
    {0, "per-read", "FILE", set_text, FIELD(plan.per_read),
     "write each record's values and verdict"},
    {0, "quiet", NULL, set_true, FIELD(quiet), "leave out the closing line"},
    {0},
};

static const struct setting habit_settings[] = {
    {'T', NULL, "FASTA", set_text, FIELD(plan.input.reference), NULL},
    {'h', "with-header", NULL, set_nothing, 0, NULL},
    {'S', NULL, NULL, set_nothing, 0, NULL},
    {'m', NULL, "N", NULL, 0, "for the memory of the sort, use --memory"},
    {'r', NULL, "NAME", NULL, 0, "for the reference, use --reference"},
    {'l', NULL, "NAME", NULL, 0, "for the compression level, use --level"},
    {0},
};

static int finish_filter(struct request *request, int argc, char **argv, struct error *error)
{
    const struct plan *plan = &request->plan;
    bool limits_edits = rule_active(&plan->recipe.rules, RULE_EDITS);
    if (take_input(request, argc, argv, error) || settle_output(request, "bam", error) ||
        settle_sort(request, error))
        return -1;
    if (!plan->reference && (limits_edits || plan->recipe.rescore))
        return fail(error, "%s needs --reference", limits_edits ? "--max-edits" : "--rescore");
    if (plan->recipe.rules.count_clips && !limits_edits)
        return fail(error, "--count-clips needs --max-edits");
    return request_qc(request, error);
}

const struct command filter_command = {
    .name = "filter",
    .arguments = "[INPUT]",
    .summary = "Select, tag, rescore, sort, index and report in one pass",
    .tables = (const struct setting *const[]){rule_settings, tag_settings, counting_settings,
                                              result_settings, memory_settings, qc_settings,
                                              gate_settings, output_settings, habit_settings,
                                              reference_settings, run_settings, NULL},
    .finish = finish_filter,
    .reports_verdicts = true,
};
