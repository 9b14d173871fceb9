/* The GPU's memory, and the host memory that it copies to and from. */
#include <atomic>

#include "queue.cuh"

extern "C" {
#include "base/system.h"
}

namespace gpu
{

static std::atomic<uint64_t> memory_taken;

void *allocate(queue *q, size_t size)
{
    void *memory = nullptr;
    if (!ready(q))
        return nullptr;
    const bool allowed = (memory_taken += size) <= chip.memory_limit;
    if (!note(q, allowed ? cudaMalloc(&memory, size) : cudaErrorMemoryAllocation))
        memory_taken -= size;
    return memory;
}

void release(queue *q, void *memory, size_t size)
{
    if (!memory)
        return;
    note(q, cudaFree(memory));
    memory_taken -= size;
}

/* Huge pages that are already there pin several times faster than cudaMallocHost's. */
void *allocate_staging(queue *q, size_t size)
{
    void *memory = ready(q) ? pages_allocate(size) : nullptr;
    if (!note(q, memory ? cudaSuccess : cudaErrorOperatingSystem))
        return nullptr;
    pages_touch(memory, size);
    if (note(q, cudaHostRegister(memory, size, cudaHostRegisterDefault)))
        return memory;
    pages_release(memory, size);
    return nullptr;
}

void release_staging(queue *q, void *memory, size_t size)
{
    if (!memory)
        return;
    note(q, cudaStreamSynchronize(q->stream));
    note(q, cudaHostUnregister(memory));
    pages_release(memory, size);
}

uint64_t free_memory()
{
    size_t free, total;
    return cudaSetDevice(chip.number) || cudaMemGetInfo(&free, &total) ? 0 : free;
}

void copy(queue *q, void *to, const void *from, size_t size)
{
    if (ready(q))
        note(q, cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, q->stream));
}

void clear(queue *q, void *memory, size_t size)
{
    if (ready(q) && size)
        note(q, cudaMemsetAsync(memory, 0, size, q->stream));
}

template <auto take, auto give> static void *grow(queue *q, struct scratch &scratch, size_t size)
{
    if (size > scratch.size) {
        give(q, scratch.memory, scratch.size);
        scratch.size = size + size / 8;
        scratch.memory = take(q, scratch.size);
    }
    return ready(q) ? scratch.memory : nullptr;
}

void *reserve(queue *q, struct scratch &scratch, size_t size)
{
    return grow<allocate, release>(q, scratch, size);
}

void *reserve_staging(queue *q, struct scratch &scratch, size_t size)
{
    return grow<allocate_staging, release_staging>(q, scratch, size);
}

} // namespace gpu
