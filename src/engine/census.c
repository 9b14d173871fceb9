/* Counting the records that the reports describe. */
#include "engine/engine.h"
#include "report/summary.h"

int count_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct work *work = &slot->work;
    if (!work->tally)
        work->tally = buffer_cleared(&slot->device, &slot->tally, sizeof(struct tally));
    device_run(&slot->device, PASS_classify_record, work, work->batch.count);
    if (slot->engine->reports[REPORT_SUMMARY])
        device_run(&slot->device, PASS_total_record, work, work->batch.count);
    return device_wait(&slot->device, error);
}

static int add_tallies(struct engine *engine, uint64_t *sum, struct error *error)
{
    for (int i = 0; i < engine->n_slots; i++) {
        struct slot *slot = engine->slots[i];
        if (!slot->work.tally)
            continue;
        const uint64_t *counters = buffer_fetch(&slot->device, &slot->tally, sizeof(struct tally));
        if (device_wait(&slot->device, error))
            return -1;
        for (size_t j = 0; j < sizeof(struct tally) / sizeof *sum; j++)
            sum[j] += counters[j];
    }
    return 0;
}

int write_reports(struct engine *engine, struct error *error)
{
    struct output **reports = engine->reports;
    struct tally *tally = calloc(1, sizeof *tally);
    int status = tally ? add_tallies(engine, (uint64_t *)tally, error) : fail_memory(error);
    if (status == 0 && reports[REPORT_FLAGSTAT])
        write_flagstat(reports[REPORT_FLAGSTAT]->stream, tally->classes,
                       engine->plan->flagstat_style);
    if (status == 0 && reports[REPORT_SUMMARY])
        write_summary(reports[REPORT_SUMMARY]->stream, tally,
                      engine->plan->output.path ? &engine->outcome->verdicts : NULL);
    free(tally);
    return status;
}
