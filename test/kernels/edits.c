/* snake, against a plain snake and edlib; confirm_edits, against edlib. */
#include <edlib.h>
#include <err.h>
#include <stdlib.h>

#include "align/snake.h"
#include "kernels.h"
#include "pairs.h"

enum { MARGIN = 200, TYPICAL_LIMIT = 15 };

static uint32_t infix_distance(const struct pair_set *set, const struct pair *pair)
{
    EdlibAlignResult result =
        edlibAlign((const char *)pair_query(set, pair), (int)pair->query_length,
                   (const char *)pair_target(set, pair), (int)pair->target_length,
                   edlibNewAlignConfig(-1, EDLIB_MODE_HW, EDLIB_TASK_DISTANCE, NULL, 0));
    if (result.status != EDLIB_STATUS_OK)
        errx(EXIT_FAILURE, "edlib failed");
    edlibFreeAlignResult(result);
    return (uint32_t)result.editDistance;
}

static bool plain_snake(const struct pair_set *set, const struct pair *pair)
{
    const uint8_t *query = pair_query(set, pair), *target = pair_target(set, pair);
    int length = (int)pair->query_length, window = (int)pair->target_length;
    int limit = (int)pair->limit, obstacles = 0;
    for (int at = 0; at < length && obstacles <= limit; at++) {
        int farthest = at;
        for (int diagonal = -limit; diagonal <= window - length + limit; diagonal++) {
            int i = at;
            while (i < length && i + diagonal >= 0 && i + diagonal < window &&
                   query[i] == target[i + diagonal])
                i++;
            farthest = MAX_OF(farthest, i);
        }
        at = farthest;
        obstacles += at < length;
    }
    return obstacles <= limit;
}

/* Most limits lie at the pair's distance or just under it, where a mistake changes the answer. */
static struct pair_maker make_pairs(struct trial *trial, uint32_t count, uint32_t longest,
                                    uint32_t *distances)
{
    struct pair_maker maker = begin_pairs(trial, count, longest + MARGIN, false);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = random_extreme(trial, 1, longest);
        struct pair *pair = make_pair(trial, &maker, random_shape(trial, length, MARGIN));
        distances[i] = infix_distance(&maker.set, pair);
        pair->limit = one_in(trial, 3)
                          ? random_extreme(trial, 0, MIN_OF(length, SNAKE_LARGEST_LIMIT + 1))
                          : distances[i] - random_below(trial, MIN_OF(distances[i], 1) + 1);
    }
    return maker;
}

static void expect_result(struct trial *trial, const struct pair *got, uint32_t distance,
                          bool holds)
{
    expect(trial, holds, "pair %u, query %u, target %u, limit %u, distance %u: result %d",
           got->owner, got->query_length, got->target_length, got->limit, distance, got->result);
}

static void check_snake_launch(struct trial *trial, uint32_t count, uint32_t longest)
{
    uint32_t *distances = host_buffer(trial, count * sizeof *distances);
    struct pair_maker maker = make_pairs(trial, count, longest, distances);
    struct pair_set set = upload_pairs(trial, &maker);
    trial->backend->snake(trial->queue, &set);
    const struct pair *got = download(trial, set.pairs);
    for (uint32_t i = 0; i < count; i++) {
        const struct pair *pair = &maker.set.pairs[i];
        bool passes = pair->limit > SNAKE_LARGEST_LIMIT || plain_snake(&maker.set, pair);
        expect_result(trial, &got[i], distances[i],
                      got[i].result == (passes ? PAIR_WITHIN : PAIR_TOO_FAR) &&
                          (passes || distances[i] > pair->limit));
    }
    release_buffers(trial);
}

static void check_confirm_launch(struct trial *trial, uint32_t count, uint32_t longest)
{
    uint32_t *distances = host_buffer(trial, count * sizeof *distances);
    struct pair_maker maker = make_pairs(trial, count, longest, distances);
    for (uint32_t i = 0; i < count; i++)
        maker.set.pairs[i].result = one_in(trial, 20) ? PAIR_TOO_FAR : PAIR_WITHIN;
    struct pair_set set = upload_pairs(trial, &maker);
    trial->backend->confirm_edits(trial->queue, &set);
    const struct pair *got = download(trial, set.pairs);
    download(trial, set.arena);
    for (uint32_t i = 0; i < count; i++) {
        const struct pair *pair = &maker.set.pairs[i];
        expect_result(trial, &got[i], distances[i],
                      got[i].result == (distances[i] <= pair->limit ? pair->result : PAIR_TOO_FAR));
    }
    release_buffers(trial);
}

/* The longest queries take a warp several strips of 2,048 bases. */
static void check_launches(struct trial *trial, void (*check)(struct trial *, uint32_t, uint32_t))
{
    check(trial, 0, 1);
    check(trial, 1, 150);
    check(trial, trial->quick ? 301 : 5001, 300);
    check(trial, trial->quick ? 12 : 150, 7000);
}

void check_snake(struct trial *trial)
{
    check_launches(trial, check_snake_launch);
}

void check_confirm_edits(struct trial *trial)
{
    check_launches(trial, check_confirm_launch);
}

/* Nearly all are within the limit, so that no run can stop early. */
static void time_pairs(struct trial *trial, void (*run)(struct trial *, const void *))
{
    uint32_t count = trial->quick ? 1000 : trial->backend->on_host ? 50000 : 400000;
    struct pair_shape shape = typical_shape(TYPICAL_LIMIT, 40);
    struct pair_maker maker = begin_pairs(trial, count, shape.target_length, false);
    for (uint32_t i = 0; i < count; i++) {
        struct pair *pair = make_pair(trial, &maker, shape);
        pair->limit = TYPICAL_LIMIT;
        pair->result = PAIR_WITHIN;
    }
    struct pair_set set = upload_pairs(trial, &maker);
    report(trial, "%8.2f M pairs/s of %ux%u, limit %d",
           count / best_seconds(trial, run, &set) / 1e6, shape.query_length, shape.target_length,
           TYPICAL_LIMIT);
}

static void run_snake(struct trial *trial, const void *set)
{
    trial->backend->snake(trial->queue, set);
}

static void run_confirm_edits(struct trial *trial, const void *set)
{
    trial->backend->confirm_edits(trial->queue, set);
}

void time_snake(struct trial *trial)
{
    time_pairs(trial, run_snake);
}

void time_confirm_edits(struct trial *trial)
{
    time_pairs(trial, run_confirm_edits);
}
