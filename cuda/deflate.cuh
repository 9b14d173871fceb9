/* BGZF encoding on the GPU. */
#pragma once

#include <cuda_runtime.h>

#include "record/block.h"

size_t deflate_scratch_size(uint32_t count);

/* Encodes plain[cuts[i], cuts[i + 1]) as block i, for `count` blocks of 1 to BLOCK_WRITE_SIZE
 * bytes. The blocks are laid end to end in `packed`, which holds count * BLOCK_MAX_SIZE bytes, and
 * ends[i] receives where block i ends. Level 0 stores, 1 is fast, and higher levels are all the
 * same. All pointers are in GPU memory; `plain` starts on a 256-byte boundary and cuts[count] is
 * followed by 64 readable bytes. Only queues work on `stream`. */
cudaError_t deflate_blocks(const uint8_t *plain, const uint32_t *cuts, uint32_t count, int level,
                           uint8_t *packed, uint32_t *ends, void *scratch, cudaStream_t stream);
