/* Finishing the censuses, judging the gates and writing the reports. */
#include <sys/stat.h>

#include "census/split.h"
#include "engine/engine.h"
#include "report/shard.h"
#include "report/stats.h"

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
