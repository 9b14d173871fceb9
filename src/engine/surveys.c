/* Setting up the censuses that the reports need, and writing the reports. */
#include <sys/stat.h>

#include "census/split.h"
#include "cpu/cpu.h"
#include "engine/engine.h"
#include "io/region_list.h"
#include "report/stats.h"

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

int open_survey(struct engine *engine, enum side side, sam_hdr_t *header, const char *name,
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
                          .verdicts = side == SIDE_OUTPUT ? &engine->outcome->verdicts : NULL};
    survey->findings.screen = engine->plan->screen ? &engine->screen_counts : NULL;
    if (read_regions(engine, survey, header, wanted, error))
        return -1;
    struct census_setting setting = {wanted,
                                     &survey->options,
                                     survey->targets,
                                     header,
                                     engine->reference,
                                     engine->team,
                                     name,
                                     cpu_backend(cpu_best_level())};
    if (census_new(&setting, &survey->census, error) ||
        (plan->split_tag && open_split(engine, survey, error)))
        return -1;
    survey->findings.census = survey->census;
    for (int i = 0; i < N_REPORTS; i++)
        if (plan->paths[side][i] &&
            output_open(outputs, plan->paths[side][i], &survey->files[i], error))
            return -1;
    return 0;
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
    for (enum side side = 0; side < N_SIDES; side++)
        if (open_survey(engine, side, source_header(engine->source), source_name(engine->source),
                        outputs, error))
            return -1;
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

/* A BAM's index holds all that idxstats prints. */
bool answer_from_index(struct engine *engine)
{
    const struct source_options *input = &engine->plan->input;
    struct census *census = engine->surveys[SIDE_INPUT].census;
    if (!census || census->setting.wanted != COUNT_CONTIGS ||
        source_format(engine->source) != bam || strcmp(input->path, "-") == 0)
        return false;
    hts_idx_t *index =
        hts_idx_load3(input->path, input->index_path, HTS_FMT_BAI, HTS_IDX_SILENT_FAIL);
    if (!index)
        return false;
    for (int id = 0; id < MIN_OF(sam_hdr_nref(census->setting.header), hts_idx_nseq(index)); id++)
        hts_idx_get_stat(index, id, &census->contigs[id + 1].mapped,
                         &census->contigs[id + 1].unmapped);
    census->contigs[0].unmapped = hts_idx_get_n_no_coor(index);
    hts_idx_destroy(index);
    snprintf(engine->outcome->device, sizeof engine->outcome->device, "CPU");
    describe_error(&engine->outcome->why, "the index holds the counts");
    return true;
}

static int describe_survey(const struct engine *engine, struct survey *survey, struct error *error)
{
    const struct plan *plan = engine->plan;
    struct findings *findings = &survey->findings;
    struct stat input = {0};
    if (plan->input.shard.count) {
        if (!depth_is_known(survey->census))
            return fail(error, "%s: it is not sorted by coordinate, so the index is not its own",
                        plan->input.path);
        stat(plan->input.path, &input);
        if (!(findings->shard = describe_shard(findings, plan->input.shard, (uint64_t)input.st_size,
                                               plan->reports.options_digest)))
            return fail_memory(error);
    }
    if (survey->census->segments)
        segments_finish(survey->census->segments);
    return describe_findings(findings, &findings->description, error);
}

static int finish_survey(struct engine *engine, enum side side, struct error *error)
{
    struct survey *survey = &engine->surveys[side];
    struct findings *findings = &survey->findings;
    if (!survey->census)
        return 0;
    if (census_finish(survey->census, error))
        return -1;
    if (!(survey->census->setting.wanted & COUNT_METRICS))
        return 0;
    if (describe_survey(engine, survey, error))
        return -1;
    judge_gates(engine->plan->reports.gates, side, findings->description);
    engine->outcome->depth_left_out[side] =
        survey->files[REPORT_COVERAGE] && !depth_is_known(survey->census);
    return 0;
}

static int write_split_part(const struct engine *engine, size_t part, struct outputs *outputs,
                            struct error *error)
{
    const struct survey *survey = &engine->surveys[SIDE_INPUT];
    const char *prefix = engine->plan->reports.split_prefix;
    struct census *census = survey->split->parts[part]->census;
    struct findings findings = {
        .census = census, .style = survey->findings.style, .split_tag = survey->split->tag};
    struct output *file;
    char *path;
    if (asprintf(&path, "%s_%s.bamstat", prefix ? prefix : engine->plan->input.path,
                 survey->split->values[part]) < 0)
        return fail_memory(error);
    bool failed = census_finish(census, error) || output_open(outputs, path, &file, error) ||
                  write_stats(file->stream, &findings, error) || output_close(file, error);
    free(path);
    return failed ? -1 : 0;
}

static int write_survey(const struct survey *survey, struct error *error)
{
    for (int i = 0; i < N_REPORTS; i++)
        if (survey->files[i] &&
            report_kinds[i].write(survey->files[i]->stream, &survey->findings, error))
            return -1;
    return 0;
}

int write_reports(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct split *split = engine->surveys[SIDE_INPUT].split;
    if (finish_survey(engine, SIDE_INPUT, error) || finish_survey(engine, SIDE_OUTPUT, error))
        return -1;
    for (size_t part = 0; split && part < split->n_parts; part++)
        if (write_split_part(engine, part, outputs, error))
            return -1;
    return write_survey(&engine->surveys[SIDE_INPUT], error)
               ? -1
               : write_survey(&engine->surveys[SIDE_OUTPUT], error);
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
