/* bamsift align: the best local alignment of each pair. */
#include "pairwise/align.h"

static struct pair pair_of(const struct sequence_pair *given)
{
    return (struct pair){.query_length = given->second.length,
                         .target_length = given->first.length};
}

static int encode_pairs(struct task *task, uint32_t *n_short, uint64_t *size, struct error *error)
{
    const struct sequence_pair *given = task_pairs(task);
    struct pair_set set = {.count = task_count(task)};
    bool traced = !task->run->plan->pairwise.score_only;
    if (ks_resize(&task->details, set.count * sizeof(uint32_t)) < 0)
        return fail_memory(error);
    uint32_t *places = (uint32_t *)task->details.s, first_long = set.count;
    if (!(set.pairs = buffer_stage(&task->device, &task->pairs, set.count * sizeof *set.pairs)))
        return device_wait(&task->device, error);
    for (uint32_t i = 0; i < set.count; i++) {
        struct pair pair = pair_of(&given[i]);
        pair.offset = *size;
        *size += traced ? pair_size_for_tracing(&pair) : pair_letters_size(&pair);
        places[i] = pair_is_short(&pair) ? (*n_short)++ : --first_long;
        set.pairs[places[i]] = pair;
    }
    if (!(set.arena = buffer_stage(&task->device, &task->arena, *size)))
        return device_wait(&task->device, error);
    /* In the order of the arena, since each may write past its end. */
    for (uint32_t i = 0; i < set.count; i++) {
        const struct pair *pair = &set.pairs[places[i]];
        task->run->letters->encode(pair_query(&set, pair), task->letters + given[i].second.start,
                                   pair->query_length, LETTER_UNKNOWN);
        task->run->letters->encode(pair_target(&set, pair), task->letters + given[i].first.start,
                                   pair->target_length, BASE_N);
    }
    task->set = set;
    return 0;
}

static int align_pairs(struct task *task, struct error *error)
{
    const struct plan *plan = task->run->plan;
    struct device *device = &task->device;
    struct pair_set sent = {0};
    uint64_t arena_size = 0;
    if (encode_pairs(task, &sent.count, &arena_size, error))
        return -1;
    size_t size = sent.count * sizeof *sent.pairs;
    sent.pairs = buffer_send(device, &task->pairs, size);
    sent.arena = buffer_send(device, &task->arena, arena_size);
    if (sent.count && plan->pairwise.score_only) {
        device->backend->score(device->queue, &sent, &plan->recipe.scoring);
    } else if (sent.count) {
        device->backend->trace(device->queue, &sent, &plan->recipe.scoring);
        buffer_fetch(device, &task->arena, arena_size);
    }
    buffer_fetch(device, &task->pairs, size);
    return device_wait(device, error) ? -1 : align_long_pairs(task, sent.count, sent.arena, error);
}

/* The host still reads, prints, and traces long pairs. */
static double seconds_moved(const struct sequence_pair *given)
{
    const double short_cells_a_second = 60e9, long_cells_a_second = 5e9;
    struct pair pair = pair_of(given);
    return (double)pair.query_length * pair.target_length /
           (pair_is_short(&pair) ? short_cells_a_second : long_cells_a_second);
}

int run_align(const struct plan *plan, struct outputs *outputs, struct outcome *outcome,
              struct error *error)
{
    const struct pairwise_job job = {
        .stage = "alignment",
        .heading = plan->pairwise.pretty ? NULL
                   : plan->pairwise.score_only
                       ? "pair\tscore\n"
                       : "pair\tscore\tstart1\tend1\tstart2\tend2\tcigar\tidentity\n",
        .take = take_pairs,
        .parse = parse_pairs,
        .compute = align_pairs,
        .format = print_alignments,
        .seconds_moved = seconds_moved};
    return run_pairwise(plan, &job, outputs, outcome, error);
}
