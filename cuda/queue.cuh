/* Inside the CUDA back end: its queue, and the parts of its table. */
#pragma once

#include <cuda_runtime.h>

#include "stage/backend.h"

/* Memory that a queue keeps for its own kernels. */
struct scratch {
    void *memory;
    size_t size;
};

struct queue {
    /* The codecs' long kernels go on `bulk`, so that other batches' short ones can pass them. */
    cudaStream_t stream, bulk;
    cudaEvent_t handover;
    cudaError_t failure;
    struct scratch scratch, matrices, segments, host_segments;
};

namespace gpu
{

/* The GPU that was opened. */
struct chip {
    int number, n_processors;
    uint64_t memory_limit;
};
extern struct chip chip;

/* Keeps the first failure. True if there has been none. */
inline bool note(queue *q, cudaError_t result)
{
    if (!q->failure)
        q->failure = result;
    return !q->failure;
}

/* Begins every function of the table, since any thread may call it. */
inline bool ready(queue *q)
{
    return note(q, cudaSetDevice(chip.number));
}

inline uint32_t blocks_for(uint64_t n_threads, uint32_t block_threads)
{
    return (uint32_t)((n_threads + block_threads - 1) / block_threads);
}

template <class... parameters, class... arguments>
void launch(queue *q, void (*kernel)(parameters...), dim3 blocks, uint32_t threads,
            const arguments &...given)
{
    if (blocks.x == 0 || !ready(q))
        return;
    kernel<<<blocks, threads, 0, q->stream>>>(given...);
    note(q, cudaGetLastError());
}

SHARED uint64_t thread_number()
{
    return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* memory.cu */
void *allocate(queue *, size_t size);
void *allocate_staging(queue *, size_t size);
void release(queue *, void *memory, size_t size);
void release_staging(queue *, void *memory, size_t size);
uint64_t free_memory();
void copy(queue *, void *to, const void *from, size_t size);
void clear(queue *, void *memory, size_t size);
/* These keep nothing of what was there, and return NULL once the queue has failed. */
void *reserve(queue *, struct scratch &, size_t size);
void *reserve_staging(queue *, struct scratch &, size_t size);

/* split.cu */
void prepare_split(queue *, const stream *);
walk_end split(queue *, const stream *, uint32_t from, uint32_t *offsets);

/* passes.cu */
void run(queue *, pass, const work *, uint32_t count);

/* scan.cu */
void scan_reads(queue *, const work *);

/* arrays.cu */
void prefix_sum(queue *, uint64_t *values, size_t count);
void sort(queue *, uint64_t *keys, uint64_t *values, size_t count, int bits);
void sort_items(queue *, uint64_t *keys, uint64_t *handles, size_t count);

/* edits.cu */
void snake(queue *, const pair_set *);
void confirm_edits(queue *, const pair_set *);

/* score.cu */
void score(queue *, const pair_set *, const scoring *);
void trace(queue *, const pair_set *, const scoring *);

/* score_sweep.cu */
void sweep_matrices(queue *, sweep *, uint32_t count, const scoring *);

/* offsets.cu */
void tally_slides(queue *, const slide *, uint32_t count);

} // namespace gpu
