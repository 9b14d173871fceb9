/* bamsift filter and rescore */
#include "cli/fastq.h"
#include "cli/rules.h"
#include "cli/sort.h"

static const struct setting tag_settings[] = {
    {0, "calmd", NULL, set_true, EDIT(calmd), "set NM and MD from the reference"},
    {0, "tag-errors", NULL, set_true, FIELD(plan.recipe.tag_errors),
     "add the ym, yi, yd, yc and yp tags"},
    {0, "rescore", NULL, set_true, FIELD(plan.recipe.rescore),
     "add Smith-Waterman score and gain as ys and yg"},
    {0, "min-score", "N", parse_count, RULE(min_score),
     "rescore, and keep reads that score at least N", RULE_SCORE},
    {0, "max-gain", "N", parse_count, RULE(max_gain), "rescore, and keep reads that gain at most N",
     RULE_GAIN},
    {0},
};

static const struct setting rescore_settings[] = {
    {0, "traceback", NULL, set_true, FIELD(plan.recipe.traceback),
     "add the best alignment's place and CIGAR as yo and ya"},
    SCORING_SETTING,
    {0, "flank", "N", parse_count, FIELD(plan.recipe.flank),
     "reference bases added on each side [16]"},
    {0, "band", "N", parse_count, FIELD(plan.recipe.scoring.band),
     "how far a long read may leave its path [100]"},
    {0},
};

static int parse_pairs(const char *text, void *field, struct error *error)
{
    static const char *const modes[] = {
        [PAIRS_EACH] = "each", [PAIRS_BOTH] = "both", [PAIRS_EITHER] = "either"};
    struct plan *plan = field;
    plan->pairs_named = true;
    return parse_word(text, modes, COUNT_OF(modes), (int *)&plan->recipe.pairs, error);
}

static const struct setting template_settings[] = {
    {0, "pairs", "MODE", parse_pairs, FIELD(plan),
     "keep a pair if both or either mate passes [each alone]"},
    {0, "grouped", NULL, set_true, FIELD(plan.grouped),
     "the records of a name are adjacent in the input"},
    {0, "mark-duplicates", NULL, set_true, FIELD(plan.recipe.duplicates.mark),
     "set flag 0x400 anew, before the rules"},
    {0, "barcode-tag", "TAG", parse_tag_name, FIELD(plan.recipe.duplicates.barcode_tag),
     "reads that differ in this tag are not duplicates"},
    {0, "optical-distance", "N", parse_count, FIELD(plan.recipe.duplicates.optical_distance),
     "count duplicate pairs within N pixels as optical"},
    {0},
};

static int parse_index_format(const char *text, void *field, struct error *error)
{
    static const char *const formats[] = {[INDEX_CSI] = "csi", [INDEX_BAI] = "bai"};
    return parse_word(text, formats, COUNT_OF(formats), field, error);
}

static int parse_rejects(const char *text, void *field, struct error *error)
{
    struct request *request = field;
    request->plan.recipe.edits.gives_reasons = true;
    return text ? parse_rejects_path(text, request, error) : choose_fate(request, FATE_MARK, error);
}

static const struct setting reject_settings[] = {
    {0, "rejects", "FILE", parse_rejects, 0, "write the rejected records here, with reasons in yr"},
    {0, "mark", NULL, parse_rejects, 0, "write them with the others, as failing QC"},
    {0},
};

static const struct setting result_settings[] = {
    {0, "level", "N", parse_level, FIELD(plan.output.level), "compression level, 0 to 9 [6]"},
    {0, "sort", "ORDER", parse_order, FIELD(plan.recipe.order),
     "sort by coordinate, name, name-ascii or tag:XX"},
    {0, "write-index", NULL, set_true, FIELD(plan.output.write_index), "index the output"},
    {0, "index-format", "FORMAT", parse_index_format, FIELD(plan.output.index_format),
     "bai or csi [csi]"},
    {0, "per-read", "FILE", set_text, FIELD(plan.per_read),
     "write each record's values and verdict"},
    {0, "quiet", NULL, set_true, FIELD(quiet), "leave out the closing line"},
    {'h', "with-header", NULL, set_nothing, 0, NULL},
    {0},
};

static int finish_filter(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    plan->selection.hints = plan->input.accepts_fastq = true;
    plan->recipe.rescore |= plan->recipe.traceback || active_rules(&plan->recipe.rules, ON_SCORE);
    if (settle_screen(request, true, error))
        return -1;
    bool limits_edits = rule_active(&plan->recipe.rules, RULE_EDITS);
    if (take_inputs(request, argc, argv, error) || settle_selection(request, "bam", error) ||
        settle_fastq_output(request, error) || settle_sort(request, error))
        return -1;
    if (!plan->reference && !plan->screen && (limits_edits || plan->recipe.rescore))
        return fail(error, "%s",
                    limits_edits ? "--max-edits needs --reference or --screen"
                                 : "--rescore needs --reference");
    if (!plan->reference && plan->recipe.edits.calmd)
        return fail(error, "--calmd needs --reference");
    if (plan->recipe.rules.count_clips && !limits_edits)
        return fail(error, "--count-clips needs --max-edits");
    const struct duplicate_options *duplicates = &plan->recipe.duplicates;
    if (!duplicates->mark && (duplicates->barcode_tag || duplicates->optical_distance))
        return fail(error, "%s needs --mark-duplicates",
                    duplicates->barcode_tag ? "--barcode-tag" : "--optical-distance");
    if (plan->grouped && plan->recipe.pairs == PAIRS_EACH)
        return fail(error, "--grouped needs --pairs both or --pairs either");
    return request_qc(request, error);
}

const struct command filter_command = {
    .name = "filter",
    .arguments = "[INPUT...]",
    .summary = "Select, tag, rescore, sort, index and report in one pass",
    .tables = (const struct setting *const[]){view_rule_settings,
                                              own_rule_settings,
                                              fastq_input_settings,
                                              fastq_output_settings,
                                              filter_screen_settings,
                                              template_settings,
                                              view_edit_settings,
                                              tag_settings,
                                              rescore_settings,
                                              counting_settings,
                                              view_format_settings,
                                              reject_settings,
                                              result_settings,
                                              memory_settings,
                                              qc_settings,
                                              depth_settings,
                                              shard_settings,
                                              gate_settings,
                                              output_settings,
                                              reference_settings,
                                              input_settings,
                                              run_settings,
                                              NULL},
    .finish = finish_filter,
    .reports_verdicts = true,
};

static int finish_rescore(struct request *request, int argc, char **argv, struct error *error)
{
    request->plan.recipe.rescore = true;
    return finish_filter(request, argc, argv, error);
}

const struct command rescore_command = {
    .name = "rescore",
    .arguments = "--reference FASTA [INPUT...]",
    .summary = "Tag each read with its best Smith-Waterman score near where it lies",
    .tables =
        (const struct setting *const[]){rescore_settings, view_format_settings, result_settings,
                                        memory_settings, qc_settings, depth_settings,
                                        shard_settings, gate_settings, output_settings,
                                        reference_settings, input_settings, run_settings, NULL},
    .finish = finish_rescore,
};
