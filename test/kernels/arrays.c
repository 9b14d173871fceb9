/* prefix_sum and sort. */
#include <inttypes.h>
#include <stdlib.h>

#include "kernels.h"

enum { TIMED_COUNT = 4000000, TIMED_KEY_BITS = 38 };

struct launch {
    uint64_t *keys, *values;
    const uint64_t *unsorted;
    size_t count;
    int bits;
};

static uint64_t *random_words(struct trial *trial, size_t count, uint64_t mask)
{
    uint64_t *words = host_buffer(trial, count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = random_bits(trial) & mask;
    return words;
}

void check_prefix_sum(struct trial *trial)
{
    for (int round = 0; round < (trial->quick ? 10 : 60); round++) {
        size_t count = round < 3 ? (size_t)round : random_extreme(trial, 0, 300000), agreed = 0;
        const uint64_t *values =
            random_words(trial, count + 1, UINT64_MAX >> random_extreme(trial, 20, 63));
        uint64_t *buffer = upload(trial, values, (count + 1) * sizeof *values);
        trial->backend->prefix_sum(trial->queue, buffer, count);
        const uint64_t *sums = download(trial, buffer);
        for (uint64_t sum = 0; agreed <= count && sums[agreed] == sum;)
            sum += values[agreed++];
        expect(trial, agreed > count, "%zu values: wrong from %zu on", count, agreed);
        release_buffers(trial);
    }
}

static void run_prefix_sum(struct trial *trial, const void *context)
{
    const struct launch *l = context;
    trial->backend->prefix_sum(trial->queue, l->values, l->count);
}

void time_prefix_sum(struct trial *trial)
{
    struct launch launch = {.values = device_buffer(trial, (TIMED_COUNT + 1) * sizeof(uint64_t)),
                            .count = TIMED_COUNT};
    report(trial, "%8.1f M values/s",
           TIMED_COUNT / best_seconds(trial, run_prefix_sum, &launch) / 1e6);
}

struct ranked {
    uint64_t key;
    size_t index;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void check_one_sort(struct trial *trial, size_t count)
{
    /* Few varying bits make ties, and those above `bits` must ride along unheeded. */
    uint64_t mask = UINT64_MAX;
    for (uint32_t thinning = random_below(trial, 6); thinning; thinning--)
        mask &= random_bits(trial);
    int bits = (int)random_extreme(trial, 1, 64);
    const uint64_t *keys = random_words(trial, count, mask);
    const uint64_t *values = random_words(trial, count, UINT64_MAX);
    struct ranked *order = host_buffer(trial, count * sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct ranked){keys[i] & UINT64_MAX >> (64 - bits), i};
    qsort(order, count, sizeof *order, compare_ranked);

    uint64_t *key_buffer = upload(trial, keys, count * sizeof *keys);
    uint64_t *value_buffer = one_in(trial, 3) ? NULL : upload(trial, values, count * sizeof *keys);
    trial->backend->sort(trial->queue, key_buffer, value_buffer, count, bits);
    const uint64_t *got_keys = download(trial, key_buffer);
    const uint64_t *got_values = value_buffer ? download(trial, value_buffer) : NULL;
    size_t i = 0;
    while (i < count && got_keys[i] == keys[order[i].index] &&
           (!got_values || got_values[i] == values[order[i].index]))
        i++;
    expect(trial, i == count, "%zu keys %s values, %d bits, mask %016" PRIx64 ": wrong at %zu",
           count, got_values ? "with" : "without", bits, mask, i);
    release_buffers(trial);
}

void check_sort(struct trial *trial)
{
    for (size_t round = 0; round < (trial->quick ? 12 : 80); round++)
        check_one_sort(trial, round < 3 ? round : random_extreme(trial, 0, 20000));
    /* Enough for the CPU to share among its threads. */
    for (int round = 0; round < (trial->quick ? 1 : 6); round++)
        check_one_sort(trial, random_extreme(trial, 65536, 250000));
}

static void run_sort(struct trial *trial, const void *context)
{
    const struct launch *l = context;
    trial->backend->copy(trial->queue, l->keys, l->unsorted, l->count * sizeof *l->keys);
    trial->backend->sort(trial->queue, l->keys, l->values, l->count, l->bits);
}

void time_sort(struct trial *trial)
{
    size_t size = TIMED_COUNT * sizeof(uint64_t);
    struct launch launch = {device_buffer(trial, size), device_buffer(trial, size),
                            upload(trial, random_words(trial, TIMED_COUNT, UINT64_MAX), size),
                            TIMED_COUNT, TIMED_KEY_BITS};
    report(trial, "%8.1f M keys/s of %d bits, with values",
           TIMED_COUNT / best_seconds(trial, run_sort, &launch) / 1e6, TIMED_KEY_BITS);
}
