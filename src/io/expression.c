#include "io/expression.h"

#include <htslib/hts_expr.h>
#include <pthread.h>

#include "record/bam1.h"

enum { RECORDS_A_TASK = 4096 };

/* A thread's own, since a filter keeps its compiled patterns. */
struct evaluator {
    hts_filter_t *filter;
    bam1_t *record;
};

struct expression {
    const char *text;
    sam_hdr_t *header;
    struct team *team;
    bool takes_turns;
    pthread_mutex_t lock;
    struct evaluator evaluators[];
};

static bool evaluator_ready(struct evaluator *evaluator, const char *text)
{
    if (!evaluator->filter)
        *evaluator = (struct evaluator){hts_filter_init(text), bam_init1()};
    return evaluator->filter && evaluator->record;
}

static void evaluator_free(struct evaluator *evaluator)
{
    hts_filter_free(evaluator->filter);
    bam_destroy1(evaluator->record);
}

int check_expression(const char *text, struct error *error)
{
    struct evaluator trial = {0};
    sam_hdr_t *header = sam_hdr_init();
    int status = 0;
    if (!header || !evaluator_ready(&trial, text) ||
        bam_set1(trial.record, 1, "r", BAM_FUNMAP, -1, -1, 0, 0, NULL, -1, -1, 0, 1, "A", "\1", 0) <
            0)
        status = fail_memory(error);
    else if (sam_passes_filter(header, trial.record, trial.filter) < 0)
        status =
            fail(error, "htslib %s cannot evaluate this; see FILTER EXPRESSIONS in 'man samtools'",
                 hts_version());
    evaluator_free(&trial);
    sam_hdr_destroy(header);
    return status;
}

/* htslib keeps `library` in a static buffer. */
bool expression_takes_turns(const char *text)
{
    return strstr(text, "library") != NULL;
}

struct expression *expression_new(const char *text, const sam_hdr_t *header, struct team *team)
{
    struct expression *expression =
        calloc(1, sizeof *expression + (size_t)team_size(team) * sizeof(struct evaluator));
    if (!expression)
        return NULL;
    *expression = (struct expression){text, sam_hdr_dup(header), team, expression_takes_turns(text),
                                      PTHREAD_MUTEX_INITIALIZER};
    if (expression->header)
        return expression;
    free(expression);
    return NULL;
}

void expression_free(struct expression *expression)
{
    if (!expression)
        return;
    for (int i = 0; i < team_size(expression->team); i++)
        evaluator_free(&expression->evaluators[i]);
    sam_hdr_destroy(expression->header);
    free(expression);
}

struct judging {
    struct expression *expression;
    const struct batch *batch;
    const uint8_t *verdicts;
    uint8_t *holds;
};

static int judge_share(const struct judging *job, uint32_t first, uint32_t end, struct error *error)
{
    struct expression *expression = job->expression;
    struct evaluator *evaluator = &expression->evaluators[team_member()];
    if (!evaluator_ready(evaluator, expression->text))
        return fail_memory(error);
    for (uint32_t i = first; i < end; i++) {
        job->holds[i] = true;
        if (job->verdicts && job->verdicts[i] != KEPT)
            continue;
        struct record r = batch_record(job->batch, i);
        if (unpack_bam1(&r, evaluator->record))
            return fail_memory(error);
        int result = sam_passes_filter(expression->header, evaluator->record, evaluator->filter);
        if (result < 0)
            return fail(error, "read %s: cannot evaluate %s", bam_get_qname(evaluator->record),
                        expression->text);
        job->holds[i] = result > 0;
    }
    return 0;
}

static int judge_task(void *context, size_t task, struct error *error)
{
    const struct judging *job = context;
    struct expression *expression = job->expression;
    uint32_t first = (uint32_t)task * RECORDS_A_TASK;
    bool takes_turns = expression->takes_turns;
    if (takes_turns)
        pthread_mutex_lock(&expression->lock);
    int status = judge_share(job, first, MIN_OF(first + RECORDS_A_TASK, job->batch->count), error);
    if (takes_turns)
        pthread_mutex_unlock(&expression->lock);
    return status;
}

int expression_judge(struct expression *expression, const struct batch *batch,
                     const uint8_t *verdicts, uint8_t *holds, struct error *error)
{
    struct judging job = {expression, batch, verdicts, holds};
    return team_try(expression->team, round_up(batch->count, RECORDS_A_TASK) / RECORDS_A_TASK,
                    judge_task, &job, error);
}
