/* The steps of --screen. */
#include "engine/engine.h"

/* Each round lets a read propose more places than the one before, while their pairs fit in this. */
enum { QUOTA_GROWTH = 4, LEAST_ARENA = 4 << 20 };

int open_screen(struct engine *engine, struct error *error)
{
    struct screen_counts *counts = &engine->screen_counts;
    if (!engine->plan->screen)
        return 0;
    if (screen_read(&engine->screen, engine->plan->screen, error))
        return -1;
    counts->screen = &engine->screen;
    counts->hits = calloc(engine->screen.index.n_sequences, sizeof *counts->hits);
    return counts->hits ? 0 : fail_memory(error);
}

int share_screen(struct engine *engine, struct error *error)
{
    struct device *device = &engine->device;
    struct seed_index *index = &engine->seed_index;
    struct buffer *buffers = engine->screen_buffers;
    if (!engine->plan->screen)
        return 0;
    if (!engine->screen.index.entries && screen_index(&engine->screen, error))
        return -1;
    struct index_sizes sizes = screen_sizes(&engine->screen);
    *index = engine->screen.index;
    index->bases = buffer_share(device, &buffers[0], index->bases, sizes.bases);
    index->starts = buffer_share(device, &buffers[1], index->starts, sizes.starts);
    index->buckets = buffer_share(device, &buffers[2], index->buckets, sizes.buckets);
    index->entries = buffer_share(device, &buffers[3], index->entries, sizes.entries);
    return device_wait(device, error);
}

static int search_places(struct slot *slot, struct error *error)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    struct screening *screening = &work->screening;
    const uint64_t room = MAX_OF(slot->input_size, LEAST_ARENA);
    screening->quota = 1;
    for (uint64_t n_open = work->batch.count; n_open;) {
        uint64_t most = n_open * screening->quota;
        screening->places = buffer_reserve(device, &slot->screen_places, most * sizeof(uint64_t));
        if (make_pairs(slot, most, PASS_propose_places, PASS_fill_screen_pair, error))
            return -1;
        device->backend->snake(device->queue, &work->pairs);
        device->backend->confirm_edits(device->queue, &work->pairs);
        device_run(device, PASS_collect_place, work, work->pairs.count);
        if ((n_open = slot->status.n_wanted))
            screening->quota = (uint32_t)clamp_i64(
                (int64_t)(room / n_open / (slot->status.arena_size / slot->status.n_pairs)), 1,
                (int64_t)screening->quota * QUOTA_GROWTH);
    }
    return 0;
}

/* Of the reads that passed the rules before it. */
static void count_hits(struct slot *slot, const uint8_t *verdicts)
{
    struct engine *engine = slot->engine;
    struct screen_counts *counts = &engine->screen_counts;
    pthread_mutex_lock(&engine->lock);
    for (uint32_t i = 0; i < slot->work.batch.count; i++) {
        int32_t hit = slot->hits[i];
        if (verdicts[i] != KEPT && verdicts[i] != RULE_SCREEN)
            continue;
        counts->screened += hit >= NO_HIT;
        counts->unscreened += hit == TOO_SHORT_TO_SCREEN;
        if (hit >= 0)
            counts->hits[hit]++;
    }
    engine->outcome->n_unscreened = counts->unscreened;
    pthread_mutex_unlock(&engine->lock);
}

int screen_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    struct screening *screening = &work->screening;
    uint32_t count = work->batch.count;
    screening->index = slot->engine->seed_index;
    screening->searches = buffer_reserve(device, &slot->searches, count * sizeof(struct search));
    screening->hits = buffer_reserve(device, &slot->hit_buffer, count * sizeof *screening->hits);
    device_run(device, PASS_begin_search, work, count);
    if (fetch_status(slot, error) || search_places(slot, error))
        return -1;
    device_run(device, PASS_judge_screened, work, count);
    return device_wait(device, error);
}

int count_hits_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    uint32_t count = slot->work.batch.count;
    const uint8_t *verdicts = buffer_fetch(device, &slot->verdicts, count);
    slot->hits = buffer_fetch(device, &slot->hit_buffer, count * sizeof *slot->hits);
    if (device_wait(device, error))
        return -1;
    count_hits(slot, verdicts);
    return 0;
}

int score_hits_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    if (make_pairs(slot, work->batch.count, PASS_propose_hit_score, PASS_fill_hit_score, error))
        return -1;
    device->backend->score(device->queue, &work->pairs, &work->recipe.scoring);
    device_run(device, PASS_collect_hit_score, work, work->pairs.count);
    return device_wait(device, error);
}
