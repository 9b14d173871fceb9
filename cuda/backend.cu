/* The CUDA back end's table and queues, and the module's one symbol. */
#include <stdlib.h>

#include "config.h"
#include "deflate.cuh"
#include "inflate.cuh"
#include "queue.cuh"
#include "refusal.cuh"

namespace gpu
{

struct chip chip;

namespace
{

/* A full batch gives each processor of a large GPU about 16 blocks to inflate. */
constexpr uint32_t FULL_BATCH = 128 << 20, SMALLEST_BATCH = 1 << 20;
constexpr int N_SLOTS = 6;

/* A slot's buffers and scratch come to about this many batches. */
constexpr uint64_t SLOT_SIZE_IN_BATCHES = 9;

queue *queue_new(struct team *)
{
    queue *q = (queue *)calloc(1, sizeof *q);
    int lowest, highest;
    if (q && ready(q) && note(q, cudaDeviceGetStreamPriorityRange(&lowest, &highest))) {
        note(q, cudaStreamCreateWithPriority(&q->stream, cudaStreamNonBlocking, highest));
        note(q, cudaStreamCreateWithPriority(&q->bulk, cudaStreamNonBlocking, lowest));
        note(q, cudaEventCreateWithFlags(&q->handover, cudaEventDisableTiming));
    }
    return q;
}

void queue_free(queue *q)
{
    release(q, q->scratch.memory, q->scratch.size);
    release(q, q->matrices.memory, q->matrices.size);
    release(q, q->segments.memory, q->segments.size);
    release_staging(q, q->host_segments.memory, q->host_segments.size);
    if (q->handover) {
        cudaEventDestroy(q->handover);
        cudaStreamDestroy(q->bulk);
        cudaStreamDestroy(q->stream);
    }
    free(q);
}

int wait(queue *q, struct error *error)
{
    if (ready(q) && note(q, cudaStreamSynchronize(q->stream)))
        return 0;
    if (q->failure == cudaErrorMemoryAllocation)
        return fail(error, "the GPU is out of memory; raise --gpu-memory, or use --device cpu");
    if (q->failure == cudaErrorOperatingSystem)
        return fail_memory(error);
    return fail(error, "the GPU failed: %s", cudaGetErrorString(q->failure));
}

bool hand_over(queue *q, cudaStream_t from, cudaStream_t to)
{
    return ready(q) && note(q, cudaEventRecord(q->handover, from)) &&
           note(q, cudaStreamWaitEvent(to, q->handover));
}

void inflate(queue *q, const uint8_t *packed, const block *blocks, uint32_t count, uint8_t *plain,
             uint8_t *faults)
{
    void *scratch = reserve(q, q->scratch, inflate_scratch_size(count));
    if (hand_over(q, q->stream, q->bulk))
        note(q, inflate_blocks(packed, blocks, count, plain, faults, scratch, q->bulk));
    hand_over(q, q->bulk, q->stream);
}

void deflate(queue *q, const uint8_t *plain, const uint32_t *cuts, uint32_t count, int level,
             uint8_t *packed, uint32_t *ends)
{
    void *scratch = reserve(q, q->scratch, level ? deflate_scratch_size(count) : 0);
    if (hand_over(q, q->stream, q->bulk))
        note(q, deflate_blocks(plain, cuts, count, level, packed, ends, scratch, q->bulk));
    hand_over(q, q->bulk, q->stream);
}

__global__ void probe_kernel()
{
}

/* Fails also if the module has no code that this GPU can run. */
cudaError_t start(int number, cudaDeviceProp *properties, size_t *free_memory)
{
    size_t total_memory;
    cudaFuncAttributes probe;
    cudaError_t result =
        cudaInitDevice(number, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid);
    result = result ? result : cudaSetDevice(number);
    result = result ? result : cudaFuncGetAttributes(&probe, probe_kernel);
    result = result ? result : cudaGetDeviceProperties(properties, number);
    return result ? result : cudaMemGetInfo(free_memory, &total_memory);
}

} // namespace
} // namespace gpu

extern "C" __attribute__((visibility("default"))) gpu_opener bamsift_open_gpu;

const backend *bamsift_open_gpu(int number, uint64_t memory_limit, struct error *error)
{
    static char name[300];
    static backend table;
    cudaDeviceProp properties;
    size_t free_memory;
    if (const cudaError_t result = gpu::start(number, &properties, &free_memory)) {
        gpu::describe_refusal(result, error);
        return nullptr;
    }
    snprintf(name, sizeof name, "GPU %d (%s)", number, properties.name);
    table.memory = memory_limit ? MIN_OF(memory_limit, free_memory) : free_memory;
    gpu::chip = {number, properties.multiProcessorCount, table.memory};

    /* Slots take at most half of the memory, which leaves the rest for sorting. */
    const uint64_t affordable = table.memory / 2 / gpu::N_SLOTS / gpu::SLOT_SIZE_IN_BATCHES;
    if (affordable < gpu::SMALLEST_BATCH) {
        describe_error(error, "only %llu MB of its memory can be used",
                       (unsigned long long)table.memory >> 20);
        return nullptr;
    }
    table.version = PACKAGE_VERSION;
    table.name = name;
    table.batch_size = (uint32_t)MIN_OF(affordable, gpu::FULL_BATCH);
    table.n_slots = gpu::N_SLOTS;
    table.queue_new = gpu::queue_new;
    table.queue_free = gpu::queue_free;
    table.wait = gpu::wait;
    table.allocate = gpu::allocate;
    table.allocate_staging = gpu::allocate_staging;
    table.release = gpu::release;
    table.release_staging = gpu::release_staging;
    table.copy = gpu::copy;
    table.free_memory = gpu::free_memory;
    table.clear = gpu::clear;
    table.inflate = gpu::inflate;
    table.prepare_split = gpu::prepare_split;
    table.split = gpu::split;
    table.run = gpu::run;
    table.scan_reads = gpu::scan_reads;
    table.prefix_sum = gpu::prefix_sum;
    table.sort = gpu::sort;
    table.sort_items = gpu::sort_items;
    table.snake = gpu::snake;
    table.confirm_edits = gpu::confirm_edits;
    table.score = gpu::score;
    table.trace = gpu::trace;
    table.sweep_matrices = gpu::sweep_matrices;
    table.tally_slides = gpu::tally_slides;
    table.deflate = gpu::deflate;
    return &table;
}
