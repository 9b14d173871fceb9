/* bamsift calmd */
#include "cli/rules.h"

static const char no_baq[] = "bamsift does not compute BAQ";

static const struct setting settings[] = {
    {'b', NULL, NULL, choose_bam, FIELD(plan.output.format), "write BAM"},
    {'e', NULL, NULL, set_true, EDIT(use_equals), "change the bases that match to ="},
    {'Q', NULL, NULL, set_true, FIELD(quiet), "do not say how many tags were wrong"},
    {'S', NULL, NULL, set_nothing, 0, NULL},
    {'r', NULL, NULL, NULL, 0, no_baq},
    {'A', NULL, NULL, NULL, 0, no_baq},
    {'E', NULL, NULL, NULL, 0, no_baq},
    {'C', NULL, "N", NULL, 0, "bamsift does not cap MAPQ"},
    {'n', NULL, "N", NULL, 0, NULL},
    {'d', NULL, NULL, NULL, 0, "use 'bamsift filter --calmd --keep-tag RG'"},
    {'q', NULL, NULL, NULL, 0, NULL},
    {'N', NULL, NULL, NULL, 0, NULL},
    {0},
};

static int finish_calmd(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    plan->recipe.edits.calmd = true;
    if (argc > 1)
        plan->input.reference = argv[--argc];
    if (!plan->input.reference)
        return fail(error, "name the input and then the reference");
    return take_input(request, argc, argv, error) ? -1 : settle_output(request, "sam", error);
}

const struct command calmd_command = {
    .name = "calmd",
    .arguments = "INPUT FASTA",
    .summary = "Set NM and MD from the reference, as samtools calmd does",
    .tables = (const struct setting *const[]){settings, output_settings, reference_settings,
                                              input_settings, run_settings, NULL},
    .finish = finish_calmd,
};
