#include <stdatomic.h>

#include "census/depth_events.h"

/* Records in a row on one contig. */
struct run {
    int32_t contig;
    uint32_t first, last; /* the starts of its first and last records */
    struct events events;
};

/* Events from a position on, with equal ones counted together. */
struct carry {
    int32_t contig;
    uint32_t from;
    struct count_list events;
    size_t capacity;
};

struct depth_batch {
    struct depth *depth;
    struct depth_batch *next;
    struct sweeper sweeper;
    uint64_t *keys;
    struct run *runs;
    size_t keys_capacity, n_runs, runs_capacity;
    struct carry carried;
};

struct depth {
    struct sweeper sum;
    struct depth_totals totals;
    struct depth_batch *batches;
    atomic_bool unsorted;
    bool *contigs_begun;
    struct carry carry;
};

static bool open_sweeper(struct sweeper *sweeper, const struct depth_setting *setting,
                         struct contig_cache *contigs)
{
    uint32_t most_label = setting->min_depth > 1 ? N_QUALITIES : MAX_OF(setting->n_groups, 1) - 1;
    *sweeper =
        (struct sweeper){.setting = *setting,
                         .position_shift = 1 + TRACK_BITS + bit_width(most_label),
                         .bins = calloc(setting->bins.count + 3, sizeof(uint64_t)),
                         .levels = calloc(setting->n_groups + 1, sizeof(struct depth_levels)),
                         .groups = calloc(setting->n_groups + 1, sizeof(struct group_depth)),
                         .contigs = contigs};
    return sweeper->bins && sweeper->levels && sweeper->groups;
}

static void close_sweeper(struct sweeper *sweeper)
{
    free(sweeper->bins);
    free(sweeper->levels);
    free(sweeper->groups);
}

struct depth *depth_new(const struct depth_setting *setting)
{
    struct depth *depth = calloc(1, sizeof *depth);
    if (depth && open_sweeper(&depth->sum, setting, NULL) &&
        (depth->contigs_begun = calloc(setting->n_contigs + 1, sizeof(bool)))) {
        depth->totals = (struct depth_totals){true, true, depth->sum.bins + 1, depth->sum.levels};
        depth->carry.contig = -1;
        return depth;
    }
    depth_free(depth);
    return NULL;
}

void depth_use_segments(struct depth *depth, const struct segments *segments)
{
    depth->sum.setting.segments = segments;
}

struct depth_batch *depth_batch_new(struct depth *depth, struct contig_cache *contigs)
{
    struct depth_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return NULL;
    batch->depth = depth;
    batch->next = depth->batches;
    depth->batches = batch;
    return open_sweeper(&batch->sweeper, &depth->sum.setting, contigs) ? batch : NULL;
}

void depth_free(struct depth *depth)
{
    if (!depth)
        return;
    for (struct depth_batch *batch = depth->batches, *next; batch; batch = next) {
        next = batch->next;
        close_sweeper(&batch->sweeper);
        free(batch->keys);
        free(batch->runs);
        free(batch->carried.events.items);
        free(batch);
    }
    close_sweeper(&depth->sum);
    free(depth->contigs_begun);
    free(depth->carry.events.items);
    free(depth);
}

static uint64_t *add_events(uint64_t *key, int shift, uint32_t start, uint32_t end, uint64_t tag)
{
    *key++ = (uint64_t)start << shift | tag << 1 | 1;
    *key++ = (uint64_t)end << shift | tag << 1;
    return key;
}

static int find_runs(struct depth_batch *batch, const struct placed_batch *placed)
{
    const int shift = batch->sweeper.position_shift;
    const uint32_t tag_mask = (1U << (shift - 1)) - 1;
    uint64_t *key = batch->keys;
    struct run *run = NULL;
    size_t taken[COUNT_OF(placed->shared)] = {0};
    for (uint32_t i = 0; i < placed->count; i++) {
        const struct placement *record = &placed->placements[i];
        uint32_t position = (uint32_t)record->position;
        if (!(record->uses & (USE_STATS_ALIGNMENT | USE_PILEUP)))
            continue;
        if (!run || run->contig != record->contig) {
            if (hts_resize(struct run, batch->n_runs + 1, &batch->runs_capacity, &batch->runs, 0))
                return -1;
            run = &batch->runs[batch->n_runs++];
            *run = (struct run){record->contig, position, position, {key, 0}};
        } else if (position < run->last) {
            batch->depth->unsorted = true;
            return 0;
        }
        const struct interval *interval = placed->intervals + record->first_interval;
        for (const struct interval *end = interval + record->n_intervals; interval < end;
             interval++)
            key = add_events(key, shift, interval->start, interval->end, interval->tag & tag_mask);
        for (size_t list = 0; list < COUNT_OF(taken); list++) {
            const struct shared_list *shared = &placed->shared[list];
            for (size_t *at = &taken[list]; *at < shared->count && shared->items[*at].record == i;
                 ++*at)
                key = add_events(key, shift, shared->items[*at].start, shared->items[*at].end,
                                 TAG_SHARED);
        }
        run->last = position;
        run->events.count = (size_t)(key - run->events.keys);
    }
    return 0;
}

int depth_gather(struct depth_batch *batch, const struct placed_batch *placed, struct device *host,
                 struct error *error)
{
    batch->n_runs = 0;
    if (batch->depth->unsorted)
        return 0;
    if (hts_resize(uint64_t,
                   2 * (placed->n_intervals + placed->shared[0].count + placed->shared[1].count) +
                       1,
                   &batch->keys_capacity, &batch->keys, 0) ||
        find_runs(batch, placed))
        return fail_memory(error);
    for (size_t i = 0; i < batch->n_runs && !batch->depth->unsorted; i++)
        host->backend->sort(host->queue, batch->runs[i].events.keys, NULL,
                            batch->runs[i].events.count, 32 + batch->sweeper.position_shift);
    return device_wait(host, error);
}

static void carry_event(struct count_list *list, struct keyed_count event)
{
    if (list->count && list->items[list->count - 1].key == event.key)
        list->items[list->count - 1].count += event.count;
    else
        list->items[list->count++] = event;
}

/* The new carry is what the run and the old one have from the run's last record on. */
static int carry_on(struct carry *carry, const struct run *run, struct count_list old, int shift)
{
    const uint64_t *keys = run->events.keys, least = (uint64_t)run->last << shift;
    size_t own = run->events.count, next = old.count;
    while (own > 0 && keys[own - 1] >= least)
        own--;
    while (next > 0 && old.items[next - 1].key >= least)
        next--;
    if (hts_resize(struct keyed_count, run->events.count - own + old.count - next, &carry->capacity,
                   &carry->events.items, 0))
        return -1;
    carry->contig = run->contig;
    carry->from = run->last;
    struct count_list list = {carry->events.items, 0};
    while (own < run->events.count || next < old.count) {
        bool from_own =
            next == old.count || (own < run->events.count && keys[own] < old.items[next].key);
        carry_event(&list, from_own ? (struct keyed_count){keys[own++], 1} : old.items[next++]);
    }
    carry->events = list;
    return 0;
}

static bool continues_carry(const struct depth_batch *batch)
{
    return batch->runs[0].contig == batch->carried.contig;
}

int depth_join(struct depth_batch *batch, struct error *error)
{
    struct depth *depth = batch->depth;
    if (batch->n_runs && batch->runs[0].contig == depth->carry.contig &&
        batch->runs[0].first < depth->carry.from)
        depth->unsorted = true;
    if (depth->unsorted)
        batch->n_runs = 0;
    if (batch->n_runs == 0)
        return 0;
    struct carry spare = batch->carried;
    batch->carried = depth->carry;
    depth->carry = spare;
    for (size_t i = continues_carry(batch); i < batch->n_runs; i++) {
        depth->totals.contigs_unbroken &= !depth->contigs_begun[batch->runs[i].contig];
        depth->contigs_begun[batch->runs[i].contig] = true;
    }
    struct count_list old = batch->n_runs == 1 && continues_carry(batch) ? batch->carried.events
                                                                         : (struct count_list){0};
    return carry_on(&depth->carry, &batch->runs[batch->n_runs - 1], old,
                    batch->sweeper.position_shift)
               ? fail_memory(error)
               : 0;
}

static void sweep_to_end(struct sweeper *sweeper, const struct carry *carry)
{
    if (carry->contig >= 0)
        sweep_events(sweeper, carry->contig, carry->from, UINT32_MAX, carry->events,
                     (struct events){0});
}

void depth_sweep(struct depth_batch *batch)
{
    const struct carry *carried = &batch->carried;
    if (batch->n_runs && !continues_carry(batch))
        sweep_to_end(&batch->sweeper, carried);
    for (size_t i = 0; i < batch->n_runs; i++) {
        const struct run *run = &batch->runs[i];
        bool continues = i == 0 && continues_carry(batch);
        sweep_events(&batch->sweeper, run->contig, continues ? carried->from : run->first,
                     i + 1 < batch->n_runs ? UINT32_MAX : run->last,
                     continues ? carried->events : (struct count_list){0}, run->events);
    }
}

void depth_finish(struct depth *depth)
{
    const struct depth_setting *setting = &depth->sum.setting;
    depth->totals.sorted = !depth->unsorted;
    if (depth->batches && !depth->unsorted)
        sweep_to_end(&depth->batches->sweeper, &depth->carry);
    for (const struct depth_batch *batch = depth->batches; batch; batch = batch->next) {
        add_counters(depth->sum.bins, batch->sweeper.bins,
                     (setting->bins.count + 3) * sizeof(uint64_t));
        add_counters(depth->sum.levels, batch->sweeper.levels,
                     (setting->n_groups + 1) * sizeof(struct depth_levels));
    }
}

const struct depth_totals *depth_totals(const struct depth *depth)
{
    return &depth->totals;
}
