#include "pairwise/run.h"

#include <inttypes.h>

#include "cpu/cpu.h"
#include "engine/choose.h"
#include "engine/module.h"
#include "io/file_names.h"

/* On the CPU, a batch's text and letters stay in a core's own cache. The host's share of the work
 * sets the pace of a GPU, so that gets many small batches too. */
enum { CPU_BATCH = 256 << 10, GPU_BATCH = 4 << 20, MOST_GPU_TASKS = 12 };

/* What a pipe that has not ended is taken to hold, and what gzip is taken to do to bases. */
enum { SUPPOSED_PIPE_SIZE = 64 << 20, GZIP_RATIO = 4 };

/* Two sequences, and whatever goes with them. */
enum { LONGEST_LINE = 2 * LONGEST_SEQUENCE + 1000 };

static int take_step(void *argument, struct error *error)
{
    struct task *task = argument;
    struct pairwise_run *run = task->run;
    if (run->sampled) {
        /* The pipeline may begin with any task. */
        struct task vacant = *task;
        *task = *run->sampled;
        *run->sampled = vacant;
        run->sampled = NULL;
        return task->last ? STEP_LAST : 0;
    }
    task->pair_list.l = task->details.l = task->out.l = 0;
    task->n_lines = task->n_accepted = 0;
    task->parsed = false;
    return run->job->take(task, error) ? -1 : task->last ? STEP_LAST : 0;
}

static int parse_step(void *argument, struct error *error)
{
    struct task *task = argument;
    bool needed = task->run->job->parse && !task->parsed;
    task->parsed = true;
    return needed ? task->run->job->parse(task, error) : 0;
}

static int compute_step(void *argument, struct error *error)
{
    struct task *task = argument;
    const struct pairwise_run *run = task->run;
    if (task->malformed || task_count(task) == 0)
        return 0;
    if (!task->device.queue &&
        (device_open(&task->device, run->backend, run->team, error) ||
         device_open(&task->host, cpu_backend(cpu_best_level()), run->team, error)))
        return -1;
    return run->job->compute(task, error);
}

/* Only now is it known where in the input a task's lines lie. */
static int number_step(void *argument, struct error *error)
{
    struct task *task = argument;
    struct pairwise_run *run = task->run;
    run->n_lines += task->n_lines;
    if (task->malformed)
        return fail(error, "%s: line %" PRIu64 ": %s", run->inputs[0].name, run->n_lines + 1,
                    task->complaint.message);
    task->first_pair = run->n_pairs;
    run->n_pairs += task_count(task);
    return 0;
}

static int format_step(void *argument, struct error *error)
{
    struct task *task = argument;
    return task_count(task) ? task->run->job->format(task, error) : 0;
}

static int write_step(void *argument, struct error *error)
{
    struct task *task = argument;
    task->run->n_accepted += task->n_accepted;
    return output_write(task->run->output, task->out.s, task->out.l, error);
}

static int open_files(struct pairwise_run *run, struct outputs *outputs, struct error *error)
{
    const struct plan *plan = run->plan;
    const char *paths[] = {plan->input.path, plan->pairwise.second_path};
    if (relay_start(paths[0], paths[1], &run->relay, error))
        return -1;
    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++)
        if (outputs_protect(outputs, paths[i], error) ||
            text_open(&run->inputs[i], run->relay, paths[i], LONGEST_LINE,
                      is_named_as(paths[i], "fastq"), error))
            return -1;
    return output_open(outputs, plan->output.path ? plan->output.path : "-", &run->output, error);
}

/* Judges the whole input by its first batch. */
static bool gpu_would_win(const struct pairwise_run *run, const struct task *sample)
{
    const struct text *text = &run->inputs[0];
    double seconds = 0, letters = 1;
    for (uint32_t i = 0; run->job->seconds_moved && i < task_count(sample); i++) {
        const struct sequence_pair *pair = &task_pairs(sample)[i];
        seconds += run->job->seconds_moved(pair);
        letters += pair->first.length + (run->plan->pairwise.second_path ? 0 : pair->second.length);
    }
    double size = !text->size            ? SUPPOSED_PIPE_SIZE
                  : text->descriptor < 0 ? GZIP_RATIO * (double)text->size
                                         : (double)text->size;
    return seconds * (sample->last ? 1 : size / letters) / run->plan->threads > GPU_FIXED_SECONDS;
}

static int choose_device(struct pairwise_run *run, struct outcome *outcome, struct error *error)
{
    const struct plan *plan = run->plan;
    struct task *sample = &run->tasks[0];
    struct error failure;
    run->batch_size = plan->batch_size ? plan->batch_size : CPU_BATCH;
    if (take_step(sample, error) < 0 || parse_step(sample, error))
        return -1;
    run->sampled = sample;
    bool wanted = gpu_is_wanted(plan, gpu_would_win(run, sample), outcome);
    run->backend = wanted ? start_gpu(plan->gpu_number, plan->gpu_memory, &failure) : NULL;
    if (settle_backend(plan, wanted ? &failure : NULL, &run->backend, outcome, error))
        return -1;
    if (!run->backend->on_host && !plan->batch_size)
        run->batch_size = MIN_OF(run->backend->batch_size / 8, GPU_BATCH);
    return 0;
}

static int run_steps(struct pairwise_run *run, struct outcome *outcome, struct error *error)
{
    const struct pairwise_job *job = run->job;
    struct step steps[] = {{take_step, true},   {parse_step},  {compute_step},
                           {number_step, true}, {format_step}, {write_step, true}};
    const char *names[] = {"read", "parse", job->stage, NULL, "format", "write"};
    int n_tasks = run->backend->on_host ? run->n_tasks : MIN_OF(run->n_tasks, MOST_GPU_TASKS);
    void *slots[n_tasks];
    for (int i = 0; i < n_tasks; i++)
        slots[i] = &run->tasks[i];
    if ((job->heading && output_write(run->output, job->heading, strlen(job->heading), error)) ||
        team_pipeline(run->team, steps, COUNT_OF(steps), slots, n_tasks, error))
        return -1;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (names[i])
            outcome->stages[outcome->n_stages++] = (struct stage_time){
                names[i], steps[i].run == compute_step && !run->backend->on_host, steps[i].seconds};
    if (job->prints_count)
        fprintf(run->output->stream, "%" PRIu64 "\n", run->n_accepted);
    return 0;
}

int run_pairwise(const struct plan *plan, const struct pairwise_job *job, struct outputs *outputs,
                 struct outcome *outcome, struct error *error)
{
    struct pairwise_run run = {.plan = plan,
                               .job = job,
                               .letters = cpu_backend(cpu_best_level())->letters,
                               .team = team_new(plan->threads),
                               .tasks = calloc(2 * (size_t)plan->threads, sizeof *run.tasks)};
    for (; run.tasks && run.n_tasks < 2 * plan->threads; run.n_tasks++)
        run.tasks[run.n_tasks].run = &run;
    bool failed = ((!run.team || !run.tasks) && fail_memory(error)) ||
                  open_files(&run, outputs, error) || choose_device(&run, outcome, error) ||
                  run_steps(&run, outcome, error);
    for (struct task *task = run.tasks; task < run.tasks + run.n_tasks; task++) {
        device_close(&task->device);
        device_close(&task->host);
        ks_free(&task->chunk.memory);
        ks_free(&task->pair_list);
        ks_free(&task->details);
        ks_free(&task->out);
    }
    free(run.tasks);
    text_close(&run.inputs[0]);
    text_close(&run.inputs[1]);
    relay_stop(run.relay);
    team_free(run.team);
    return failed ? -1 : 0;
}
