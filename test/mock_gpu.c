/* Stands in for engine/module.c: the CPU's back end, as a GPU with memory of its own.
 *
 *   MOCK_GPU_REFUSAL   why it cannot start, if it cannot
 *   MOCK_GPU_MEMORY    bytes that are free at the start
 *   MOCK_GPU_TAKEN     bytes that another program takes once the run has begun
 *   MOCK_GPU_FAIL_AT   the number of the wait or allocation from which it has failed
 */
#include <stdatomic.h>
#include <stdlib.h>

#include "cpu/cpu.h"
#include "cpu/queue.h"
#include "engine/module.h"

static const struct backend *cpu;
static struct backend mock;
static _Atomic int64_t memory_free, calls_left;

static int64_t setting(const char *name, int64_t usual)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : usual;
}

/* As on a GPU, a failed queue does nothing more. */
static bool has_failed(struct queue *queue)
{
    return queue->out_of_memory |= --calls_left < 0;
}

static int wait_for(struct queue *queue, struct error *error)
{
    return has_failed(queue) ? fail(error, "the GPU failed") : 0;
}

static void *allocate(struct queue *queue, size_t size)
{
    queue->out_of_memory |= memory_free < (int64_t)size;
    void *memory = has_failed(queue) ? NULL : cpu->allocate(queue, size);
    memory_free -= memory ? (int64_t)size : 0;
    return memory;
}

static void *allocate_staging(struct queue *queue, size_t size)
{
    return has_failed(queue) ? NULL : cpu->allocate(queue, size);
}

static void release(struct queue *queue, void *memory, size_t size)
{
    memory_free += memory ? (int64_t)size : 0;
    cpu->release(queue, memory, size);
}

static uint64_t free_memory(void)
{
    return (uint64_t)MAX_OF(memory_free, 0);
}

const struct backend *start_gpu(int number, uint64_t memory_limit, struct error *error)
{
    const char *refusal = getenv("MOCK_GPU_REFUSAL");
    if (refusal || number) {
        describe_error(error, "%s", refusal ? refusal : "invalid device ordinal");
        return NULL;
    }
    cpu = cpu_backend(cpu_best_level());
    mock = *cpu;
    mock.name = "GPU 0 (mock)";
    mock.on_host = false;
    mock.memory = memory_limit ? memory_limit : (uint64_t)setting("MOCK_GPU_MEMORY", 8LL << 30);
    mock.batch_size = 8 << 20;
    mock.n_slots = 6;
    mock.letters = NULL;
    mock.wait = wait_for;
    mock.allocate = allocate;
    mock.allocate_staging = allocate_staging;
    mock.release = release;
    mock.free_memory = free_memory;
    memory_free = (int64_t)mock.memory - setting("MOCK_GPU_TAKEN", 0);
    calls_left = setting("MOCK_GPU_FAIL_AT", INT64_MAX);
    return &mock;
}

int query_gpu(int number, struct gpu_facts *facts, struct error *error)
{
    (void)number, (void)facts;
    return fail(error, "the GPU is a mock");
}
