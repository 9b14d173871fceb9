/* Inside the CPU back end. Its queue does each piece of work at once. */
#ifndef BAMSIFT_CPU_QUEUE_H
#define BAMSIFT_CPU_QUEUE_H

#include "stage/backend.h"

struct queue {
    struct team *team;
    bool out_of_memory;
    void *scratch;
    size_t scratch_size;
    struct libdeflate_decompressor *inflater;
    uint32_t guessed_start; /* of a walk whose offsets are in the scratch */
    struct walk_end guessed_end;
};

/* Aligned for any vector, and good until the next call. NULL once the queue has failed. */
void *queue_scratch(struct queue *queue, size_t size);

void cpu_inflate(struct queue *queue, const uint8_t *packed, const struct block *blocks,
                 uint32_t count, uint8_t *plain, uint8_t *faults);
void cpu_deflate(struct queue *queue, const uint8_t *plain, const uint32_t *cuts, uint32_t count,
                 int level, uint8_t *packed, uint32_t *ends);
void cpu_prepare_split(struct queue *queue, const struct stream *stream);
struct walk_end cpu_split(struct queue *queue, const struct stream *stream, uint32_t from,
                          uint32_t *offsets);
void cpu_free_codecs(struct queue *queue);
void cpu_sort(struct queue *queue, uint64_t *keys, uint64_t *values, size_t count, int bits);
void cpu_sort_items(struct queue *queue, uint64_t *keys, uint64_t *handles, size_t count);

/* The KERNEL_SOURCES are compiled once for each enum cpu_level, with VARIANT naming it. */
#define JOIN_NAMES(name, variant) name##_##variant
#define WITH_VARIANT(name, variant) JOIN_NAMES(name, variant)
#define THIS_VARIANT(name) WITH_VARIANT(name, VARIANT)

void use_kernels_baseline(struct backend *table);
void use_kernels_avx2(struct backend *table);
void use_kernels_avx512(struct backend *table);
void THIS_VARIANT(cpu_scan_reads)(struct queue *queue, const struct work *work);

#endif
