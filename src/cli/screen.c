/* The options of --screen. */
#include "cli/fastq.h"

#define SCREEN(member) FIELD(plan.recipe.screen.member)

const struct setting filter_screen_settings[] = {
    {0, "screen", "FASTA", set_text_once, FIELD(plan.screen),
     "drop reads within --max-edits of these sequences"},
    {0, "screen-keep", NULL, set_true, SCREEN(keeps_hits), "keep only those reads instead"},
    {0, "keep-unscreened", NULL, set_true, SCREEN(keeps_unscreened),
     "pass reads that are too short for so many edits"},
    {0},
};

const struct setting qc_screen_settings[] = {
    {0, "screen", "FASTA", set_text_once, FIELD(plan.screen),
     "count the reads that are near these sequences"},
    {0, "max-edits", "N|N%", parse_amount, FIELD(plan.recipe.rules.max_edits), "how near",
     RULE_EDITS},
    {0},
};

int settle_screen(struct request *request, bool judges, struct error *error)
{
    struct plan *plan = &request->plan;
    struct recipe *recipe = &plan->recipe;
    struct screen_rules *screen = &recipe->screen;
    bool limited = rule_active(&recipe->rules, RULE_EDITS);
    const char *needy = screen->keeps_hits         ? "--screen-keep"
                        : screen->keeps_unscreened ? "--keep-unscreened"
                        : limited && !judges       ? "--max-edits"
                                                   : NULL;
    if (!plan->screen)
        return needy ? fail(error, "%s needs --screen", needy) : 0;
    if (!limited)
        return fail(error, "--screen needs --max-edits");
    if (recipe->rules.count_clips || recipe->traceback || active_rules(&recipe->rules, ON_SCORE))
        return fail(
            error,
            "--screen cannot be used with --count-clips, --traceback or the rules on scores");
    if (plan->input.shard.count)
        return fail(error, "--screen cannot be used with --shard");
    recipe->rules.active ^= RULE_BIT(RULE_EDITS) | (judges ? RULE_BIT(RULE_SCREEN) : 0);
    screen->wanted = true;
    screen->keeps_unscreened |= !judges;
    return 0;
}
