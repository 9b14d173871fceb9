/* bamsift snake: which pairs may be within a limit of edits. */
#include "pairwise/run.h"

static int pack_pairs(struct task *task, uint64_t *size, struct error *error)
{
    const struct amount limit = task->run->plan->recipe.rules.max_edits;
    const struct sequence_pair *given = task_pairs(task);
    struct pair_set set = {.count = task_count(task), .whole = true};
    uint64_t offset = 0;
    if (!(set.pairs = buffer_stage(&task->device, &task->pairs, set.count * sizeof *set.pairs)))
        return device_wait(&task->device, error);
    for (uint32_t i = 0; i < set.count; i++) {
        struct pair pair = {offset, given[i].second.length, given[i].first.length};
        /* No pair is further apart than its longer sequence is long. */
        pair.limit = (uint32_t)MIN_OF(amount_of(limit, pair.query_length),
                                      MAX_OF(pair.query_length, pair.target_length));
        offset += pair_size_for_edits(&set, &pair);
        set.pairs[i] = pair;
    }
    if (!(set.arena = buffer_stage(&task->device, &task->arena, offset)))
        return device_wait(&task->device, error);
    void (*pack)(const struct packed *, const char *, uint32_t) = task->run->letters->pack;
    for (uint32_t i = 0; i < set.count; i++) {
        struct packed query = packed_query(&set, &set.pairs[i]);
        struct packed target = packed_target(&set, &set.pairs[i]);
        pack(&query, task->letters + given[i].second.start, given[i].second.length);
        pack(&target, task->letters + given[i].first.start, given[i].first.length);
    }
    task->set = set;
    *size = offset;
    return 0;
}

static int filter_pairs(struct task *task, struct error *error)
{
    struct device *device = &task->device;
    uint64_t arena_size = 0;
    if (pack_pairs(task, &arena_size, error))
        return -1;
    struct pair_set sent = task->set;
    size_t size = sent.count * sizeof *sent.pairs;
    sent.pairs = buffer_send(device, &task->pairs, size);
    sent.arena = buffer_send(device, &task->arena, arena_size);
    device->backend->snake(device->queue, &sent);
    if (task->run->plan->pairwise.exact)
        device->backend->confirm_edits(device->queue, &sent);
    buffer_fetch(device, &task->pairs, size);
    return device_wait(device, error);
}

static char *copy_sequence(char *to, const struct task *task, struct sequence sequence, char after)
{
    to = mempcpy(to, task->letters + sequence.start, sequence.length);
    *to = after;
    return to + 1;
}

static int print_verdicts(struct task *task, struct error *error)
{
    const struct pairwise_plan *plan = &task->run->plan->pairwise;
    const struct sequence_pair *given = task_pairs(task), *last = &given[task->set.count - 1];
    if (ks_resize(&task->out, last->second.start + last->second.length + 2 * task->set.count) < 0)
        return fail_memory(error);
    char *to = task->out.s;
    for (uint32_t i = 0; i < task->set.count; i++) {
        bool accepted = task->set.pairs[i].result == PAIR_WITHIN;
        task->n_accepted += accepted;
        if (plan->verdicts)
            to = mempcpy(to, accepted ? "1\n" : "0\n", 2);
        else if (!plan->count && accepted)
            to = copy_sequence(copy_sequence(to, task, given[i].first, '\t'), task, given[i].second,
                               '\n');
    }
    task->out.l = (size_t)(to - task->out.s);
    return 0;
}

/* Reading a pair takes longer than filtering it, so `auto` never takes the GPU. */
int run_snake(const struct plan *plan, struct outputs *outputs, struct outcome *outcome,
              struct error *error)
{
    const struct pairwise_job job = {.stage = "snake filter",
                                     .prints_count = plan->pairwise.count,
                                     .take = take_pairs,
                                     .parse = parse_pairs,
                                     .compute = filter_pairs,
                                     .format = print_verdicts};
    return run_pairwise(plan, &job, outputs, outcome, error);
}
