/* bamsift snake, align and mutant */
#include "pairwise/pairwise.h"

#include <unistd.h>

#include "cli/common.h"

#define PAIRWISE(member) FIELD(plan.pairwise.member)

static const struct setting result_settings[] = {
    {'o', "output", "FILE", set_text, FIELD(plan.output.path), "write here [standard output]"},
    {0},
};

static int take_text(struct request *request, int argc, char **argv, int most, struct error *error)
{
    struct plan *plan = &request->plan;
    if (argc > most)
        return fail(error, "expected %s, but %s follows %s",
                    most > 1 ? "one or two inputs" : "one input", argv[most], argv[most - 1]);
    if (argc == 0 && isatty(STDIN_FILENO))
        return fail(error, "name an input, or pipe one in");
    if (argc == 2 && strcmp(argv[0], "-") == 0 && strcmp(argv[1], "-") == 0)
        return fail(error, "only one of the two inputs can be standard input");
    plan->input.path = argc ? argv[0] : "-";
    plan->pairwise.second_path = argc == 2 ? argv[1] : NULL;
    return 0;
}

static const struct setting snake_settings[] = {
    {'E', "max-edits", "N|N%", parse_amount, FIELD(plan.recipe.rules.max_edits),
     "the limit: edits, or a share of the second sequence", RULE_EDITS},
    {0, "exact", NULL, set_true, PAIRWISE(exact), "confirm with the true edit distance"},
    {'c', "count", NULL, set_true, PAIRWISE(count), "print only how many are accepted"},
    {0, "verdicts", NULL, set_true, PAIRWISE(verdicts), "print 1 or 0 for each pair"},
    {0},
};

static int finish_snake(struct request *request, int argc, char **argv, struct error *error)
{
    const struct plan *plan = &request->plan;
    if (!rule_active(&plan->recipe.rules, RULE_EDITS))
        return fail(error, "give the limit of edits, as -E 5 or -E 10%%");
    if (plan->pairwise.count && plan->pairwise.verdicts)
        return fail(error, "choose one of -c and --verdicts");
    return take_text(request, argc, argv, 2, error);
}

const struct command snake_command = {
    .name = "snake",
    .arguments = "-E N|N% [PAIRS | FIRST SECOND]",
    .summary = "Keep the pairs of sequences that may be within a limit of edits",
    .tables = (const struct setting *const[]){snake_settings, result_settings, run_settings, NULL},
    .finish = finish_snake,
    .run = run_snake,
};

static const struct setting align_settings[] = {
    SCORING_SETTING,
    {0, "score-only", NULL, set_true, PAIRWISE(score_only), "print only the scores"},
    {0, "pretty", NULL, set_true, PAIRWISE(pretty), "draw each alignment"},
    {0},
};

static int finish_align(struct request *request, int argc, char **argv, struct error *error)
{
    if (request->plan.pairwise.score_only && request->plan.pairwise.pretty)
        return fail(error, "choose one of --score-only and --pretty");
    return take_text(request, argc, argv, 2, error);
}

const struct command align_command = {
    .name = "align",
    .arguments = "[PAIRS | FIRST SECOND]",
    .summary = "Find the best local alignment of each pair of sequences",
    .tables = (const struct setting *const[]){align_settings, result_settings, run_settings, NULL},
    .finish = finish_align,
    .run = run_align,
};

static const struct setting mutant_settings[] = {
    {0, "pretty", NULL, set_true, PAIRWISE(pretty), "draw each pair, and mark the changed letter"},
    {0},
};

static int finish_mutant(struct request *request, int argc, char **argv, struct error *error)
{
    return take_text(request, argc, argv, 1, error);
}

const struct command mutant_command = {
    .name = "mutant",
    .arguments = "[PROBLEMS]",
    .summary = "Find the offset and the one changed letter that score best",
    .tables = (const struct setting *const[]){mutant_settings, result_settings, run_settings, NULL},
    .finish = finish_mutant,
    .run = run_mutant,
};
