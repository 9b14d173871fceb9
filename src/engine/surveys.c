/* Setting up the censuses that the reports need, and opening the reports' files. */
#include "census/split.h"
#include "cpu/cpu.h"
#include "engine/engine.h"
#include "io/region_list.h"

/* To stats, regions are also targets. To coverage, the one region is the row that it prints. */
static int read_regions(const struct engine *engine, struct survey *survey, sam_hdr_t *header,
                        uint32_t wanted, struct error *error)
{
    const struct source_options *input = &engine->plan->input;
    const char *targets = engine->plan->reports.stats_targets;
    struct span span;
    if (targets)
        return regions_from_table(&survey->targets, header, targets, 1, error);
    if (input->n_regions == 0 || (wanted & COUNT_METRICS))
        return 0;
    if (wanted & COUNT_STATS)
        return regions_from_words(&survey->targets, header, input->regions, input->n_regions,
                                  error);
    if (parse_region(header, input->regions[0], &span, error))
        return -1;
    if (span.contig < 0)
        return fail(error, "region %s: expected a contig, or a part of one", input->regions[0]);
    survey->findings.region_contig = span.contig;
    survey->options.coverage.start = span.start;
    survey->options.coverage.end = span.end;
    return 0;
}

static int open_split(const struct engine *engine, struct survey *survey, struct error *error)
{
    struct split *split = survey->split = calloc(1, sizeof *split);
    if (!split)
        return fail_memory(error);
    split->setting = survey->census->setting;
    split->model =
        (struct work){.recipe = engine->recipe, .genome = *reference_genome(engine->reference)};
    split->tag = engine->plan->reports.split_tag;
    return 0;
}

static int open_reports(struct engine *engine, enum side side, struct outputs *outputs,
                        struct error *error)
{
    const struct report_plan *plan = &engine->plan->reports;
    struct survey *survey = &engine->surveys[side];
    /* Gathered shards bring their targets with them. */
    bool has_regions = plan->counting.window || plan->depth_targets || engine->depth_targets.count;
    uint32_t lacking = (plan->gates->count ? 0 : WITH_GATES) | (has_regions ? 0 : WITH_REGIONS) |
                       (survey->findings.verdicts ? 0 : WITH_VERDICTS);
    for (int i = 0; i < N_REPORTS; i++)
        if (plan->paths[side][i] && !(report_kinds[i].only_with & lacking) &&
            output_open(outputs, plan->paths[side][i], &survey->files[i], error))
            return -1;
    return 0;
}

int open_survey(struct engine *engine, enum side side, const struct surveyed *surveyed,
                struct outputs *outputs, struct error *error)
{
    const struct report_plan *plan = &engine->plan->reports;
    struct survey *survey = &engine->surveys[side];
    uint32_t wanted = counts_wanted(plan, side);
    if (!wanted)
        return 0;
    wanted |= engine->source && source_fastq(engine->source) ? COUNT_READS : 0;
    survey->options = plan->counting;
    survey->findings =
        (struct findings){.style = &plan->style,
                          .gates = plan->gates,
                          .libraries = engine->recipe.duplicates.mark ? &engine->libraries : NULL,
                          .sample = plan->samples[side],
                          .other_side = &engine->surveys[!side].findings,
                          .verdicts = surveyed->judged ? &engine->outcome->verdicts : NULL};
    survey->findings.screen = engine->plan->screen ? &engine->screen_counts : NULL;
    if (read_regions(engine, survey, surveyed->header, wanted, error))
        return -1;
    struct census_setting setting = {.wanted = wanted,
                                     .options = &survey->options,
                                     .targets = survey->targets,
                                     .header = surveyed->header,
                                     .reference = engine->reference,
                                     .team = engine->team,
                                     .input_name = surveyed->name,
                                     .host = cpu_backend(cpu_best_level())};
    if (census_new(&setting, &survey->census, error) ||
        (plan->split_tag && open_split(engine, survey, error)))
        return -1;
    survey->findings.census = survey->census;
    return open_reports(engine, side, outputs, error);
}

int open_surveys(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct report_plan *plan = &engine->plan->reports;
    if (engine->plan->input.shard.count && source_fastq(engine->source))
        return fail(error, "%s: --shard needs indexed alignments, not FASTQ",
                    source_name(engine->source));
    if (outputs_protect(outputs, plan->depth_targets, error) ||
        outputs_protect(outputs, plan->stats_targets, error))
        return -1;
    for (enum side side = 0; side < N_SIDES; side++) {
        const struct surveyed surveyed = {source_header(engine->source),
                                          source_name(engine->source), side == SIDE_OUTPUT};
        if (open_survey(engine, side, &surveyed, outputs, error))
            return -1;
    }
    return 0;
}

int watch_regions(struct engine *engine, struct error *error)
{
    const char *path = engine->plan->reports.depth_targets;
    if (path &&
        read_named_regions(&engine->depth_targets, source_header(engine->source), path, error))
        return -1;
    for (struct survey *survey = engine->surveys; survey < engine->surveys + N_SIDES; survey++)
        if (survey->census && census_watch_regions(survey->census, &engine->depth_targets, error))
            return -1;
    return 0;
}

void free_surveys(struct engine *engine)
{
    for (struct survey *survey = engine->surveys; survey < engine->surveys + N_SIDES; survey++) {
        json_decref(survey->findings.description);
        json_decref(survey->findings.shard);
        split_free(survey->split);
        census_free(survey->census);
        free((void *)survey->targets.spans);
    }
    named_regions_free(&engine->depth_targets);
}
