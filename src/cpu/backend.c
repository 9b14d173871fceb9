#include "cpu/cpu.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/system.h"
#include "config.h"
#include "cpu/queue.h"

/* A batch and what is made from it stay in a core's own cache. */
enum { BATCH_SIZE = 512 << 10 };

/* From here up, memory goes straight back to the system when released, as a limit needs. */
enum { MAPPED_FROM = 1 << 20 };

static void *allocate(struct queue *queue, size_t size)
{
    void *memory =
        size >= MAPPED_FROM ? pages_allocate(size) : aligned_alloc(64, round_up(size, 64));
    queue->out_of_memory |= !memory;
    return memory;
}

static void release(struct queue *queue, void *memory, size_t size)
{
    (void)queue;
    if (size >= MAPPED_FROM)
        pages_release(memory, size);
    else
        free(memory);
}

void *queue_scratch(struct queue *queue, size_t size)
{
    if (size > queue->scratch_size) {
        release(queue, queue->scratch, queue->scratch_size);
        queue->scratch_size = size + size / 4;
        queue->scratch = allocate(queue, queue->scratch_size);
    }
    return queue->out_of_memory ? NULL : queue->scratch;
}

static struct queue *queue_new(struct team *team)
{
    struct queue *queue = calloc(1, sizeof *queue);
    if (queue)
        queue->team = team;
    return queue;
}

static void queue_free(struct queue *queue)
{
    cpu_free_codecs(queue);
    release(queue, queue->scratch, queue->scratch_size);
    free(queue);
}

static int wait_for(struct queue *queue, struct error *error)
{
    return queue->out_of_memory ? fail_memory(error) : 0;
}

static void copy(struct queue *queue, void *to, const void *from, size_t size)
{
    if (!queue->out_of_memory && size)
        memcpy(to, from, size);
}

static void clear(struct queue *queue, void *memory, size_t size)
{
    if (!queue->out_of_memory && size)
        memset(memory, 0, size);
}

static void prefix_sum(struct queue *queue, uint64_t *values, size_t count)
{
    uint64_t sum = 0;
    if (queue->out_of_memory)
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        values[i] = sum;
        sum += value;
    }
    values[count] = sum;
}

static struct backend tables[CPU_AVX512 + 1];

static void fill_tables(void)
{
    tables[CPU_BASELINE] = (struct backend){.version = PACKAGE_VERSION,
                                            .on_host = true,
                                            .batch_size = BATCH_SIZE,
                                            .queue_new = queue_new,
                                            .queue_free = queue_free,
                                            .wait = wait_for,
                                            .allocate = allocate,
                                            .allocate_staging = allocate,
                                            .release = release,
                                            .release_staging = release,
                                            .copy = copy,
                                            .clear = clear,
                                            .inflate = cpu_inflate,
                                            .prepare_split = cpu_prepare_split,
                                            .split = cpu_split,
                                            .prefix_sum = prefix_sum,
                                            .sort = cpu_sort,
                                            .sort_items = cpu_sort_items,
                                            .deflate = cpu_deflate};
    use_kernels_baseline(&tables[CPU_BASELINE]);
    tables[CPU_AVX2] = tables[CPU_AVX512] = tables[CPU_BASELINE];
#ifdef __x86_64__
    use_kernels_avx2(&tables[CPU_AVX2]);
    use_kernels_avx512(&tables[CPU_AVX512]);
#endif
}

const struct backend *cpu_backend(enum cpu_level level)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return &tables[level];
}

enum cpu_level cpu_best_level(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return CPU_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return CPU_AVX2;
#endif
    return CPU_BASELINE;
}
