/* A run from start to end: opening its files, streaming its records, and closing. */
#include "base/system.h"
#include "engine/fastq.h"
#include "engine/store.h"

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
    const char *paths[] = {plan->replaces_input ? NULL : input->path,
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
    outputs->replace_indexes = plan->index.wanted;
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
    struct source_options *input = &engine->plan->input;
    if (relay_start(input->path, input->n_more_paths ? input->more_paths[0] : NULL, &input->relay,
                    error) ||
        source_open(input, engine->team, &engine->source, error) ||
        fit_plan_to_input(engine->plan, engine->source, error))
        return -1;
    /* htslib allocates each slice anew, and the page faults are a seventh of decoding. */
    if (source_format(engine->source) == cram && !plan->memory)
        keep_freed_memory();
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

static void free_engine(struct engine *engine)
{
    free_slots(engine);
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
    relay_stop(engine->plan->input.relay);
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
