/* Inside the pairwise commands: one pipeline, whose steps each command fills in. */
#ifndef BAMSIFT_PAIRWISE_RUN_H
#define BAMSIFT_PAIRWISE_RUN_H

#include "align/sweep.h"
#include "cpu/letters.h"
#include "io/text.h"
#include "pairwise/pairwise.h"
#include "stage/device.h"

struct sequence {
    uint32_t start, length; /* in the task's letters */
};

/* The first is the target and the second the query; for a mutant they are A and B. */
struct sequence_pair {
    struct sequence first, second;
};

/* The room that one batch of pairs takes on its way. */
struct task {
    struct pairwise_run *run;
    struct device device, host; /* the second is the CPU's */
    bool last, parsed;

    struct text_chunk chunk;
    const char *letters;
    kstring_t pair_list; /* of struct sequence_pair */
    kstring_t details;   /* whatever else a command keeps for each pair */
    uint64_t n_lines;    /* of the chunk, up to any that is malformed */
    bool malformed;
    struct error complaint;
    uint64_t first_pair; /* its number in the input, from 0 */

    struct pair_set set; /* in host memory */
    struct buffer pairs, arena, work, results, fetched;
    uint64_t n_accepted;
    kstring_t out;
};

static inline const struct sequence_pair *task_pairs(const struct task *task)
{
    return (const struct sequence_pair *)task->pair_list.s;
}

static inline uint32_t task_count(const struct task *task)
{
    return (uint32_t)(task->pair_list.l / sizeof(struct sequence_pair));
}

typedef int task_step(struct task *task, struct error *error);

struct pairwise_job {
    const char *stage; /* the name that computing is reported under */
    const char *heading;
    bool prints_count; /* of the pairs accepted, at the end */
    /* `take` has the tasks in order, and sets `last`. `parse` may be NULL. */
    task_step *take, *parse, *compute, *format;
    /* The time on one core that a GPU would take over; NULL if that is never worth having. */
    double (*seconds_moved)(const struct sequence_pair *);
};

struct pairwise_run {
    const struct plan *plan;
    const struct pairwise_job *job;
    const struct letter_kernels *letters;
    struct team *team;
    const struct backend *backend;
    size_t batch_size; /* of text */
    struct relay *relay;
    struct text inputs[2];
    struct output *output;
    struct task *tasks, *sampled; /* the second was taken and parsed to choose the device */
    int n_tasks;
    uint64_t n_lines, n_pairs, n_accepted;
    struct line held[2]; /* of the inputs: read, but not yet used */
};

CHECKED int run_pairwise(const struct plan *plan, const struct pairwise_job *job,
                         struct outputs *outputs, struct outcome *outcome, struct error *error);

/* read.c: pairs of bases, from two columns or two files. */
task_step take_pairs, parse_pairs;
CHECKED int add_sequence_pair(struct task *task, struct sequence_pair pair, struct error *error);
CHECKED int refuse_length(size_t length, struct error *error);

#endif
