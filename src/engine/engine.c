/* Turning a plan into pipelines of steps, and running them. */
#include "engine/fastq.h"
#include "engine/store.h"

enum { MOST_TALLY_MEMORY = 512 << 20 };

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

static int run_steps(struct engine *engine, struct error *error)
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

static struct recipe complete_recipe(const struct plan *plan)
{
    struct recipe recipe = plan->recipe;
    recipe.measure_all = plan->per_read || recipe.edits.gives_reasons;
    bool counts_errors = active_rules(&recipe.rules, ON_MISMATCHES | ON_WINDOW) ||
                         recipe.tag_errors || recipe.rescore || recipe.edits.calmd ||
                         plan->per_read ||
                         (counts_wanted(&plan->reports, SIDE_OUTPUT) & COUNT_STATS);
    bool surveys_input = counts_wanted(&plan->reports, SIDE_INPUT) & COUNT_STATS;
    recipe.needs_bases = plan->reference && counts_errors;
    recipe.needs_all_bases = plan->reference && surveys_input;
    recipe.reads_tags = counts_errors || surveys_input || recipe.order.tag ||
                        active_rules(&recipe.rules, READS_TAGS) || recipe.edits.removes_tags ||
                        recipe.edits.gives_reasons;
    return recipe;
}

static int protect_inputs(const struct plan *plan, struct outputs *outputs, struct error *error)
{
    const struct source_options *input = &plan->input;
    const struct selection *selection = &plan->selection;
    const char *records = plan->replaces_input ? NULL : input->path;
    const char *paths[] = {records,
                           input->reference,
                           input->index_path,
                           input->contig_table,
                           input->region_table,
                           selection->regions,
                           selection->excluded_regions,
                           plan->screen};
    const struct words *lists[] = {&selection->names.files, &selection->read_groups.files,
                                   &selection->tag_values.files};
    int status = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        status |= outputs_protect(outputs, paths[i], error);
    for (int i = 0; i < input->n_more_paths; i++)
        status |= outputs_protect(outputs, input->more_paths[i], error);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH_WORD (path, lists[i])
            status |= outputs_protect(outputs, path, error);
    return status;
}

static int open_sink(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct plan *plan = engine->plan;
    sam_hdr_t *selected;
    bool failed =
        selected_header(engine, &selected, error) ||
        sink_open(&engine->sink, &plan->output, selected ? selected : source_header(engine->source),
                  plan->recipe.order, outputs, plan->threads, error);
    sam_hdr_destroy(selected);
    return failed ? -1 : 0;
}

static int open_files(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct plan *plan = engine->plan;
    if (source_open(&plan->input, engine->team, &engine->source, error) ||
        fit_plan_to_input(engine->plan, engine->source, error))
        return -1;
    engine->recipe = complete_recipe(plan);
    sam_hdr_t *header = source_header(engine->source);
    if (reference_open(
            engine->recipe.needs_bases || engine->recipe.needs_all_bases ? plan->reference : NULL,
            header, plan->ignore_reference_length, engine->team, &engine->reference, error))
        return -1;
    const char *count = plan->selection.count, *json_counts = plan->selection.json_counts;
    if (read_lists(engine, error) || open_screen(engine, error) ||
        find_whether_adjacent(engine, error) || protect_inputs(plan, outputs, error) ||
        (plan->output.path && open_sink(engine, outputs, error)) ||
        open_outlets(engine, outputs, error) || open_rejects(engine, outputs, error) ||
        (count && output_open(outputs, count, &engine->count, error)) ||
        (json_counts && output_open(outputs, json_counts, &engine->json_counts, error)))
        return -1;
    if (open_surveys(engine, outputs, error) ||
        (plan->index.wanted && open_input_index(engine, outputs, error)))
        return -1;
    const char *titles = per_read_header(source_fastq(engine->source));
    if (plan->per_read && (output_open(outputs, plan->per_read, &engine->per_read, error) ||
                           output_write(engine->per_read, titles, strlen(titles), error)))
        return -1;
    return 0;
}

/* A slot takes its memory only when it is first used. */
static int make_slots(struct engine *engine, struct error *error)
{
    int count;
    divide_memory(engine, &count);
    /* Thousands of read groups make each slot's counters large. */
    for (int side = 0; side < N_SIDES; side++)
        if (engine->surveys[side].census)
            count =
                (int)MIN_OF((size_t)count,
                            2 + MOST_TALLY_MEMORY / (engine->surveys[side].census->tally_size + 1));
    if (engine->aside)
        engine->aside->backend = engine->backend;
    for (int i = 0; i < N_OUTLETS; i++)
        if (engine->outlets[i])
            engine->outlets[i]->backend = engine->backend;
    if (!(engine->slots = calloc((size_t)count, sizeof(struct slot *))))
        return fail_memory(error);
    for (; engine->n_slots < count; engine->n_slots++) {
        struct slot *slot = engine->slots[engine->n_slots] = calloc(1, sizeof *slot);
        if (!slot)
            return fail_memory(error);
        slot->engine = engine;
        slot->work = (struct work){.recipe = engine->recipe, .genome = engine->genome};
    }
    return 0;
}

static int stream_records(struct engine *engine, struct error *error)
{
    bool failed = choose_backend(engine, error) ||
                  device_open(&engine->device, engine->backend, engine->team, error) ||
                  share_genome(engine, error) || share_lists(engine, error) ||
                  share_screen(engine, error) || make_slots(engine, error) ||
                  run_steps(engine, error);
    return failed ? -1 : 0;
}

static int finish_outputs(struct engine *engine, struct error *error)
{
    if (engine->count)
        write_count(engine->count->stream, &engine->outcome->verdicts);
    if (engine->json_counts)
        write_json_counts(engine->json_counts->stream, &engine->outcome->verdicts);
    if (finish_rejects(engine, error) || finish_outlets(engine, error))
        return -1;
    return engine->plan->output.path ? sink_finish(&engine->sink, error) : 0;
}

static void free_slot(struct slot *slot)
{
    if (!slot)
        return;
    device_close(&slot->device);
    device_close(&slot->host);
    ks_free(&slot->chunk.text);
    ks_free(&slot->chunk.origins);
    parts_free(&slot->parsed);
    fastq_batch_free(&slot->reads);
    parts_free(&slot->rows);
    parts_free(&slot->text);
    free(slot);
}

static void free_engine(struct engine *engine)
{
    for (int i = 0; i < engine->n_slots; i++) {
        for (int outlet = 0; outlet < N_OUTLETS; outlet++)
            free_slot(engine->slots[i]->outlets[outlet]);
        free_slot(engine->slots[i]->aside);
        free_slot(engine->slots[i]);
    }
    free(engine->slots);
    free_surveys(engine);
    while (engine->stores)
        store_free(engine->stores);
    device_close(&engine->device);
    index_free(engine->input_index.index);
    sink_free(&engine->sink);
    free_branch_engine(engine->aside);
    free_outlets(engine);
    free_lists(engine);
    screen_free(&engine->screen);
    free(engine->screen_counts.hits);
    reference_close(engine->reference);
    source_close(engine->source);
    team_free(engine->team);
    ks_free(&engine->unfinished);
    ks_free(&engine->held_back);
    libraries_free(&engine->libraries);
    free(engine->pieces_sent);
    free_gathering(engine->gathering);
    free_orphans(engine->orphans);
    free(engine);
}

static int process_input(struct engine *engine, struct outputs *outputs, struct error *error)
{
    bool failed = open_files(engine, outputs, error) ||
                  (!answer_from_index(engine) && !indexed_by_htslib(engine) &&
                   stream_records(engine, error)) ||
                  write_reports(engine, outputs, error) || finish_input_index(engine, error) ||
                  finish_outputs(engine, error);
    return failed ? -1 : 0;
}

int run_plan(const struct plan *plan, struct outputs *outputs, struct outcome *outcome,
             struct error *error)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return fail_memory(error);
    struct plan fitted = *plan;
    engine->plan = &fitted;
    engine->outcome = outcome;
    engine->team = team_new(plan->threads);
    pthread_mutex_init(&engine->lock, NULL);
    bool failed =
        (!engine->team && fail_memory(error)) ||
        (plan->reports.n_shard_paths ? gather_shards : process_input)(engine, outputs, error);
    free_engine(engine);
    return failed ? -1 : 0;
}
