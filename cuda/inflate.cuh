/* BGZF decoding on the GPU. */
#pragma once

#include <cuda_runtime.h>

#include "record/block.h"

size_t inflate_scratch_size(uint32_t count);

/* Inflates `count` blocks and checks their CRCs; faults[i] receives an enum block_fault. Safe on
 * any input. All pointers are in GPU memory; `packed` and `plain` start on 256-byte boundaries and
 * are followed by 64 readable bytes. Only queues work on `stream`. */
cudaError_t inflate_blocks(const uint8_t *packed, const block *blocks, uint32_t count,
                           uint8_t *plain, uint8_t *faults, void *scratch, cudaStream_t stream);
