/* Adding up the shards of a run, in place of reading records. */
#include "engine/engine.h"
#include "report/shard.h"

struct gathering {
    json_t *described;
    struct sharded_run run;
    const char *paths[MOST_SHARDS]; /* by number, of those met so far */
    uint32_t count;
};

/* The shards decide which side is described, and which of the reports there can be. */
static int begin_gathering(struct engine *engine, const struct shard_file *file,
                           struct outputs *outputs, struct error *error)
{
    struct gathering *gathering = engine->gathering;
    struct report_plan *reports = &engine->plan->reports;
    struct sharded_run *run = &gathering->run;
    if (read_sharded_run(file->run, run, &engine->depth_targets, error) ||
        reference_open(NULL, run->header, false, engine->team, &engine->reference, error))
        return -1;
    const struct surveyed surveyed = {run->header, reports->shard_paths[0], run->of_output};
    reports->counting.window = run->window;
    if (open_survey(engine, SIDE_INPUT, &surveyed, outputs, error) || watch_regions(engine, error))
        return -1;
    engine->surveys[SIDE_INPUT].census->work.stats_rules.mismatches = run->with_reference;
    gathering->described = json_incref((json_t *)file->run);
    return 0;
}

static int add_shard(struct engine *engine, const struct shard_file *file, const char *path,
                     struct outputs *outputs, struct error *error)
{
    struct gathering *gathering = engine->gathering;
    const char **seen = &gathering->paths[file->shard.number - 1];
    struct error cause;
    if (!gathering->described && begin_gathering(engine, file, outputs, &cause))
        return fail(error, "%s: %s", path, cause.message);
    if (!json_equal(gathering->described, file->run))
        return fail(error, "%s: it is from another input, or was made with other options, than %s",
                    path, engine->plan->reports.shard_paths[0]);
    if (*seen)
        return fail(error, "%s and %s are both shard %u", *seen, path, file->shard.number);
    *seen = path;
    gathering->count = file->shard.count;
    return add_raw_counts(engine->surveys[SIDE_INPUT].census, &engine->outcome->verdicts,
                          file->counts, &cause)
               ? fail(error, "%s: %s", path, cause.message)
               : 0;
}

int gather_shards(struct engine *engine, struct outputs *outputs, struct error *error)
{
    const struct report_plan *reports = &engine->plan->reports;
    struct gathering *gathering = engine->gathering = calloc(1, sizeof *gathering);
    if (!gathering)
        return fail_memory(error);
    snprintf(engine->outcome->device, sizeof engine->outcome->device, "CPU");
    describe_error(&engine->outcome->why, "the shards hold the counts");
    for (int i = 0; i < reports->n_shard_paths; i++)
        if (outputs_protect(outputs, reports->shard_paths[i], error))
            return -1;
    for (int i = 0; i < reports->n_shard_paths; i++) {
        struct shard_file file;
        bool failed = read_shard_file(&file, reports->shard_paths[i], error) ||
                      add_shard(engine, &file, reports->shard_paths[i], outputs, error);
        json_decref(file.whole);
        if (failed)
            return -1;
    }
    for (uint32_t i = 0; i < gathering->count; i++)
        if (!gathering->paths[i])
            return fail(error, "shard %u of %u is missing", i + 1, gathering->count);
    return write_reports(engine, outputs, error);
}

void free_gathering(struct gathering *gathering)
{
    if (!gathering)
        return;
    json_decref(gathering->described);
    sam_hdr_destroy(gathering->run.header);
    free(gathering);
}
