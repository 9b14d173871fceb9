/* The steps that a plan asks for, in their order, and the barriers between them. */
#include "engine/fastq.h"

static bool measures_records(const struct plan *plan)
{
    const struct recipe *recipe = &plan->recipe;
    return active_rules(&recipe->rules, ON_ALIGNMENT) || recipe->tag_errors || recipe->rescore ||
           plan->per_read;
}

static void add_census_steps(const struct engine *engine, struct route *route, enum side side)
{
    const struct survey *survey = &engine->surveys[side];
    if (!survey->census)
        return;
    if (side == SIDE_OUTPUT)
        add_step(route, "statistics", number_step, IN_ORDER);
    add_step(route, "statistics", side == SIDE_INPUT ? count_input_step : count_output_step,
             ON_DEVICE);
    if (survey->census->setting.wanted == COUNT_FLAGS)
        return;
    if (survey->census->overlaps || survey->census->segments)
        add_step(route, "depth", overlaps_step, IN_ORDER);
    add_step(route, "depth", place_step, ANY_ORDER);
    add_step(route, "depth", join_step, IN_ORDER);
    add_step(route, "depth", sweep_step, ANY_ORDER);
    if (survey->split)
        add_step(route, "split statistics", count_split_step, IN_ORDER);
}

void add_reading_steps(const struct engine *engine, struct route *route)
{
    bool inflates = source_has_blocks(engine->source);
    if (source_fastq(engine->source)) {
        add_fastq_input_steps(route);
        return;
    }
    add_step(route, "read", read_step, IN_ORDER);
    add_step(route, inflates ? "inflate" : "parse", decode_step, inflates ? ON_DEVICE : ANY_ORDER);
    add_step(route, "split records", split_step, IN_ORDER | ON_DEVICE);
    if (source_renamings(engine->source))
        add_step(route, "rename", rename_step, ON_DEVICE);
}

/* Otherwise it waits for the mates' verdicts, which leave fewer reads to score. */
static bool rescoring_judges(const struct recipe *recipe)
{
    return active_rules(&recipe->rules, ON_SCORE);
}

/* Every step that can fail a record by itself. Pairs are judged after them. */
static void add_rule_steps(const struct engine *engine, struct route *route)
{
    if (engine->expression)
        add_step(route, "expression", expression_step, ANY_ORDER);
    if (measures_records(engine->plan))
        add_step(route, "error counting", count_errors_step, ON_DEVICE);
    if (rule_active(&engine->recipe.rules, RULE_EDITS))
        add_step(route, "snake filter", snake_step, ON_DEVICE);
    if (engine->recipe.screen.wanted)
        add_step(route, "screen", screen_step, ON_DEVICE);
    if (rescoring_judges(&engine->recipe))
        add_step(route, "rescoring", rescore_step, ON_DEVICE);
}

static void add_input_steps(const struct engine *engine, struct route *route)
{
    const struct recipe *recipe = &engine->recipe;
    if (engine->mates_adjacent)
        add_step(route, "pairs", regroup_step, IN_ORDER | ON_DEVICE);
    add_step(route, "check records", check_step, ON_DEVICE);
    add_census_steps(engine, route, SIDE_INPUT);
    if (engine->input_index.index) {
        add_step(route, "index", locate_input_step, ANY_ORDER);
        add_step(route, "index", index_input_step, IN_ORDER);
    }
    add_rule_steps(engine, route);
    if (recipe->screen.wanted)
        add_step(route, "screen", count_hits_step, ON_DEVICE);
    if (recipe->pairs)
        add_step(route, "pairs", mates_step, ON_DEVICE);
    if (recipe->fastq_pairs)
        add_step(route, "pairs", judge_mates_step, ON_DEVICE);
    if (recipe->rescore && !rescoring_judges(recipe))
        add_step(route, "rescoring", engine->recipe.screen.wanted ? score_hits_step : rescore_step,
                 ON_DEVICE);
    if (engine->per_read) {
        add_step(route, "per-read table", describe_step, ANY_ORDER);
        add_step(route, "per-read table", list_step, IN_ORDER);
    }
    if (engine->aside) {
        add_step(route, "rejects", set_aside_step, ON_DEVICE);
        add_step(route, "rejects", cut_rejects_step, IN_ORDER);
        add_step(route, "rejects", encode_rejects_step, ANY_ORDER);
        add_step(route, "rejects", write_rejects_step, IN_ORDER);
    }
}

static void add_output_steps(const struct engine *engine, struct route *route)
{
    if (engine->sink.kind == SINK_BLOCKS) {
        add_step(route, "cut blocks", locate_step, ANY_ORDER);
        add_step(route, "cut blocks", cut_step, IN_ORDER);
        add_step(route, "deflate", deflate_step, backend_deflates(engine) ? ON_DEVICE : ANY_ORDER);
        add_step(route, "write", write_blocks_step, IN_ORDER);
        if (engine->sink.index)
            add_step(route, "index", index_step, IN_ORDER);
        return;
    }
    add_step(route, "format", fetch_step, ANY_ORDER);
    if (engine->sink.kind == SINK_TEXT) {
        add_step(route, "format", format_step, ANY_ORDER);
        add_step(route, "write", write_text_step, IN_ORDER);
    } else {
        add_step(route, "write", write_records_step, IN_ORDER);
    }
}

int run_steps(struct engine *engine, struct error *error)
{
    const struct plan *plan = engine->plan;
    struct route route = {0};
    add_reading_steps(engine, &route);
    if (plan->recipe.duplicates.mark && cross_duplicate_barrier(engine, &route, error))
        return -1;
    if (plan->recipe.pairs && !engine->mates_adjacent) {
        add_step(&route, "check records", check_step, ON_DEVICE);
        add_rule_steps(engine, &route);
        if (cross_pair_barrier(engine, &route, error))
            return -1;
    }
    add_input_steps(engine, &route);
    if (plan->output.path || engine->count)
        add_step(&route, "select and tag", size_step, ON_DEVICE);
    if (plan->output.path) {
        add_step(&route, "select and tag", emit_step, ON_DEVICE);
        bool merged = source_merges_by(engine->source, plan->recipe.order);
        if (plan->recipe.order.by && !merged && cross_sort_barrier(engine, &route, error))
            return -1;
    }
    add_census_steps(engine, &route, SIDE_OUTPUT);
    if (plan->output.path && !writes_fastq(&plan->output))
        add_output_steps(engine, &route);
    else if (plan->output.path && add_fastq_output_steps(engine, &route, error))
        return -1;
    return run_route(engine, &route, error);
}
