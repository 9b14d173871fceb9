/* snake, against a plain snake and edlib; confirm_edits, against edlib. */
#include <edlib.h>
#include <err.h>
#include <stdlib.h>

#include "align/planes.h"
#include "kernels.h"
#include "pairs.h"

enum { MARGIN = 200, LARGEST_FILTERED_LIMIT = 64 };

static uint32_t edlib_distance(const struct pair_set *set, const struct pair *pair)
{
    EdlibAlignMode mode = set->whole ? EDLIB_MODE_NW : EDLIB_MODE_HW;
    EdlibAlignResult result =
        edlibAlign((const char *)pair_query(set, pair), (int)pair->query_length,
                   (const char *)pair_target(set, pair), (int)pair->target_length,
                   edlibNewAlignConfig(-1, mode, EDLIB_TASK_DISTANCE, NULL, 0));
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
    if (set->whole ? abs(window - length) > limit : limit > LARGEST_FILTERED_LIMIT)
        return !set->whole;
    for (int at = 0; at < length && obstacles <= limit; at++) {
        int farthest = at, highest = set->whole ? limit : window - length + limit;
        for (int diagonal = -limit; diagonal <= highest; diagonal++) {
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

static struct pair_set upload_planes(struct trial *trial, const struct pair_set *letters)
{
    struct pair_maker planes = {.set = *letters};
    struct pair_set *set = &planes.set;
    set->pairs = host_buffer(trial, set->count * sizeof *set->pairs);
    for (uint32_t i = 0; i < set->count; i++) {
        set->pairs[i] = letters->pairs[i];
        set->pairs[i].offset = planes.arena_size;
        planes.arena_size += pair_size_for_edits(set, &set->pairs[i]);
    }
    set->arena = host_buffer(trial, planes.arena_size);
    for (uint32_t i = 0; i < set->count; i++) {
        const struct pair *pair = &letters->pairs[i];
        struct packed query = packed_query(set, &set->pairs[i]);
        struct packed target = packed_target(set, &set->pairs[i]);
        pack_letters(&query, pair_query(letters, pair), pair->query_length, 0, 1);
        pack_letters(&target, pair_target(letters, pair), pair->target_length, 0, 1);
    }
    return upload_pairs(trial, &planes);
}

struct launch {
    uint32_t count, longest;
    bool whole;
};

/* Most limits lie at the pair's distance or just under it, where a mistake changes the answer. */
static struct pair_set make_pairs(struct trial *trial, struct launch launch, uint32_t *distances)
{
    struct pair_maker maker =
        begin_pairs(trial, launch.count, launch.longest + MARGIN, pair_letters_size);
    maker.set.whole = launch.whole;
    for (uint32_t i = 0; i < launch.count; i++) {
        uint32_t length = random_extreme(trial, !launch.whole, launch.longest);
        struct pair *pair =
            make_pair(trial, &maker, random_shape(trial, length, one_in(trial, 2) ? MARGIN : 8));
        distances[i] = edlib_distance(&maker.set, pair);
        pair->limit = one_in(trial, 3)
                          ? random_extreme(trial, 0, MIN_OF(length, LARGEST_FILTERED_LIMIT + 1))
                          : distances[i] - random_below(trial, MIN_OF(distances[i], 1) + 1);
        if (one_in(trial, 4))
            pair->limit -= pair->limit / 3;
    }
    return maker.set;
}

static void expect_result(struct trial *trial, const struct pair_set *set, const struct pair *got,
                          uint32_t distance, bool holds)
{
    expect(trial, holds, "pair %u, query %u, %s %u, limit %u, distance %u: result %d", got->owner,
           got->query_length, set->whole ? "whole target" : "window", got->target_length,
           got->limit, distance, got->result);
}

static void check_snake_launch(struct trial *trial, struct launch launch)
{
    uint32_t *distances = host_buffer(trial, launch.count * sizeof *distances);
    struct pair_set letters = make_pairs(trial, launch, distances);
    struct pair_set set = upload_planes(trial, &letters);
    trial->backend->snake(trial->queue, &set);
    const struct pair *got = download(trial, set.pairs);
    for (uint32_t i = 0; i < launch.count; i++) {
        bool passes = plain_snake(&letters, &letters.pairs[i]);
        expect_result(trial, &set, &got[i], distances[i],
                      got[i].result == (passes ? PAIR_WITHIN : PAIR_TOO_FAR) &&
                          (passes || distances[i] > got[i].limit));
    }
    release_buffers(trial);
}

static void check_confirm_launch(struct trial *trial, struct launch launch)
{
    uint32_t *distances = host_buffer(trial, launch.count * sizeof *distances);
    struct pair_set letters = make_pairs(trial, launch, distances);
    for (uint32_t i = 0; i < launch.count; i++)
        letters.pairs[i].result = one_in(trial, 20) ? PAIR_TOO_FAR : PAIR_WITHIN;
    struct pair_set set = upload_planes(trial, &letters);
    trial->backend->confirm_edits(trial->queue, &set);
    const struct pair *got = download(trial, set.pairs);
    download(trial, set.arena);
    for (uint32_t i = 0; i < launch.count; i++) {
        const struct pair *pair = &letters.pairs[i];
        expect_result(trial, &set, &got[i], distances[i],
                      got[i].result == (distances[i] <= pair->limit ? pair->result : PAIR_TOO_FAR));
    }
    release_buffers(trial);
}

/* The longest queries take a warp several strips of 2,048 bases. */
static void check_launches(struct trial *trial, void (*check)(struct trial *, struct launch))
{
    for (int whole = 0; whole < 2; whole++) {
        check(trial, (struct launch){0, 1, whole});
        check(trial, (struct launch){1, 150, whole});
        check(trial, (struct launch){trial->quick ? 301 : 5001, 40, whole});
        check(trial, (struct launch){trial->quick ? 301 : 5001, 300, whole});
        check(trial, (struct launch){trial->quick ? 12 : 150, 7000, whole});
    }
}

void check_snake(struct trial *trial)
{
    check_launches(trial, check_snake_launch);
}

void check_confirm_edits(struct trial *trial)
{
    check_launches(trial, check_confirm_launch);
}

/* Making the pairs takes far longer than testing them, so each is there many times over. */
static void time_shape(struct trial *trial, void (*run)(struct trial *, const void *),
                       struct pair_shape shape, uint32_t limit)
{
    uint32_t distinct = 1000, count = trial->quick              ? distinct
                                      : trial->backend->on_host ? 100000
                                                                : 4000000;
    struct pair_maker maker = begin_pairs(trial, distinct, shape.target_length, pair_letters_size);
    struct pair_set letters = {host_buffer(trial, count * sizeof(struct pair)), maker.set.arena,
                               count, shape.target_length == shape.query_length};
    for (uint32_t i = 0; i < count; i++) {
        letters.pairs[i] =
            i < distinct ? *make_pair(trial, &maker, shape) : letters.pairs[i - distinct];
        letters.pairs[i].limit = limit;
        letters.pairs[i].result = PAIR_WITHIN;
    }
    struct pair_set set = upload_planes(trial, &letters);
    report(trial, "%8.2f M pairs/s of %ux%u, limit %u",
           count / best_seconds(trial, run, &set) / 1e6, shape.query_length, shape.target_length,
           limit);
    release_buffers(trial);
}

/* Nearly all are within the limit, since confirm_edits passes over those that were not. */
static void time_pairs(struct trial *trial, void (*run)(struct trial *, const void *))
{
    const struct pair_shape whole = {100, 100, .substitutions = 10};
    time_shape(trial, run, whole, 5);
    time_shape(trial, run, whole, 10);
    time_shape(trial, run, typical_shape(15, 40), 15);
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
