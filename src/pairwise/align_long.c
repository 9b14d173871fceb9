/* Long pairs, traced in linear memory. The device sweeps each whole matrix and keeps a few dozen of
 * its rows. Going back, the host takes the strip under each such row in the same way, but only the
 * columns that the alignment can cross, until a strip is small enough to keep whole. */
#include "pairwise/align.h"

enum { MOST_STRIPS = 32, FEWEST_STRIPS = 4, THIN_STRIP = 128, MOST_WHOLE_CELLS = 1 << 16 };

static int32_t spacing_for(int32_t rows, int32_t columns)
{
    if ((int64_t)rows * columns <= MOST_WHOLE_CELLS)
        return 1;
    return MAX_OF((rows - 1) / MOST_STRIPS + 1, MIN_OF((rows - 1) / FEWEST_STRIPS + 1, THIN_STRIP));
}

/* A sweep that is done, and where in the whole matrix its corner lies. */
struct rectangle {
    struct sweep sweep;
    int32_t top, left;
};

SHARED int32_t read_rectangle(const void *matrix, int32_t row, int32_t column, int32_t near)
{
    const struct rectangle *area = matrix;
    (void)near;
    return column > area->left ? sweep_row(&area->sweep, row - area->top)[column - area->left - 1]
                               : 0;
}

/* The first column that a path must have if it is to get from the row `above` to cell `to`, which
 * is counted from there, with that cell's score. Leaving out the others changes no cell on the
 * path. */
static int32_t first_useful_column(const int32_t *above, struct peak to,
                                   const struct scoring *scoring)
{
    int64_t needed = to.score - (int64_t)to.row * scoring->match;
    int32_t column = 0;
    while (column < to.column - to.row &&
           (column ? above[column - 1] : 0) -
                   (int64_t)(to.column - to.row - column) * scoring->extend <
               needed)
        column++;
    return MAX_OF(column - 1, 0);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level has at most a quarter of the rows */
static int follow_through(const struct task *task, const struct rectangle *area,
                          struct trail *trail, struct error *error)
{
    const struct scoring *scoring = &task->run->plan->recipe.scoring;
    const struct sweep *sweep = &area->sweep;
    int status = 0;
    if (sweep->spacing == 1)
        trail_follow(trail, scoring, area->top, count_matches, read_rectangle, area);
    while (status == 0 && trail->at.score > 0 && trail->at.row > area->top) {
        int32_t done = (trail->at.row - area->top - 1) / sweep->spacing * sweep->spacing;
        struct peak to = {trail->at.score, trail->at.row - area->top - done,
                          trail->at.column - area->left};
        const int32_t *above = sweep_row(sweep, done);
        int32_t first = first_useful_column(above, to, scoring), columns = to.column - first;
        struct rectangle strip = {{sweep->query + done, sweep->target + first, to.row, columns,
                                   spacing_for(to.row, columns)},
                                  area->top + done,
                                  area->left + first};
        int32_t *kept = strip.sweep.kept = aligned_alloc(64, sweep_size(&strip.sweep));
        if (!kept)
            return fail_memory(error);
        memcpy(kept, above + first, (size_t)columns * sizeof *kept);
        memcpy(kept + sweep_stride(&strip.sweep), above + sweep_stride(sweep) + first,
               (size_t)columns * sizeof *kept);
        task->host.backend->sweep_matrices(task->host.queue, &strip.sweep, 1, scoring);
        status = follow_through(task, &strip, trail, error);
        free(kept);
    }
    return status;
}

/* Pairs that are swept together. */
struct round {
    struct task *task;
    struct pair *pairs;
    struct sweep *sweeps;
    uint32_t count;
    uint64_t size; /* of their kept rows */
};

static int trace_one(void *context, size_t index, struct error *error)
{
    const struct round *round = context;
    const struct rectangle whole = {round->sweeps[index]};
    struct trail trail = trail_begin(whole.sweep.query, whole.sweep.target, whole.sweep.peak,
                                     pair_alignment(&round->task->set, &round->pairs[index]));
    int status = follow_through(round->task, &whole, &trail, error);
    trail_end(&trail);
    return status;
}

static void point_sweeps(const struct round *round, const uint8_t *arena, uint8_t *kept)
{
    for (uint32_t i = 0; i < round->count; i++) {
        struct sweep *sweep = &round->sweeps[i];
        sweep->query = arena + round->pairs[i].offset;
        sweep->target = sweep->query + sweep->rows;
        sweep->kept = (int32_t *)kept;
        kept += sweep_size(sweep);
    }
}

static int run_round(struct round *round, const uint8_t *sent, struct error *error)
{
    struct task *task = round->task;
    const struct plan *plan = task->run->plan;
    struct device *device = &task->device;
    uint8_t *kept = buffer_cleared(device, &task->work, round->size);
    point_sweeps(round, sent, kept);
    device->backend->sweep_matrices(device->queue, round->sweeps, round->count,
                                    &plan->recipe.scoring);
    if (!plan->pairwise.score_only && !device->backend->on_host) {
        uint8_t *fetched = buffer_reserve(&task->host, &task->fetched, round->size);
        if (!fetched)
            return fail_memory(error);
        device_copy(device, fetched, kept, round->size);
        kept = fetched;
    }
    if (device_wait(device, error))
        return -1;
    for (uint32_t i = 0; i < round->count; i++)
        round->pairs[i].result = round->sweeps[i].peak.score;
    if (plan->pairwise.score_only)
        return 0;
    point_sweeps(round, task->set.arena, kept);
    return team_try(task->run->team, round->count, trace_one, round, error);
}

int align_long_pairs(struct task *task, uint32_t first, const uint8_t *sent, struct error *error)
{
    const struct pairwise_run *run = task->run;
    uint64_t enough =
        run->backend->on_host ? run->backend->batch_size * 8 : run->backend->batch_size / 2;
    struct round round = {task, task->set.pairs + first};
    if (!(round.sweeps = buffer_reserve(&task->host, &task->results,
                                        (task->set.count - first) * sizeof *round.sweeps)))
        return fail_memory(error);
    for (uint32_t i = first; i < task->set.count; i++) {
        const struct pair *pair = &task->set.pairs[i];
        struct sweep *sweep = &round.sweeps[round.count++];
        *sweep = (struct sweep){.rows = (int32_t)pair->query_length,
                                .columns = (int32_t)pair->target_length};
        sweep->spacing = run->plan->pairwise.score_only ? MAX_OF(sweep->rows, 1)
                                                        : spacing_for(sweep->rows, sweep->columns);
        round.size += sweep_size(sweep);
        if (round.size < enough && i + 1 < task->set.count)
            continue;
        if (run_round(&round, sent, error))
            return -1;
        round = (struct round){task, round.pairs + round.count, round.sweeps};
    }
    return 0;
}
