/* Items held in the back end's memory, a batch at a time. */
#ifndef BAMSIFT_ENGINE_HEAP_H
#define BAMSIFT_ENGINE_HEAP_H

#include "engine/engine.h"

/* Besides its own bytes: its columns as held and as joined, and the sort's spare copy with slack.
 */
enum { BYTES_TO_SORT_AN_ITEM = 16 + 16 + 20 };

enum { SMALLEST_FULL_SLAB = 64 << 20 };

struct heap {
    struct engine *engine;
    uint64_t budget; /* which only sets the size of its slabs */
    pthread_mutex_t lock;
    struct slab *slabs;
    size_t slab_used;
    struct held_batch *held;
    size_t n_held, held_capacity;
    uint64_t n_items;
    /* These are read without the lock. The last two count what sorting will take. */
    _Atomic uint64_t slab_bytes, cost, largest_batch;
};

void heap_init(struct heap *heap, struct engine *engine, uint64_t budget);
/* Releases all that it holds. It can then be filled again. */
void heap_clear(struct heap *heap);

/* Points the slot's `room` and `made` at space for `count` items of `size` bytes in all. */
CHECKED int heap_take(struct heap *heap, struct slot *slot, uint32_t count, size_t size,
                      struct error *error);
/* Runs a pass that makes keyed items from `count` things, first to size them. Without a heap, they
 * last until the slot next makes any. Sets `n_made` unless it is NULL. */
CHECKED int make_items(struct heap *heap, struct slot *slot, enum pass pass, uint32_t count,
                       uint32_t *n_made, struct error *error);

/* Sets the holding's `sorted` and `n_sorted`, by its `kind`. Ties stay in the order of the turns in
 * which their batches began. */
CHECKED int heap_sort(struct heap *heap, struct holding *holding, struct error *error);

/* Runs a pass once for every `stride` of the sorted items, on all threads if it is the CPU's. */
void run_over_sorted(struct engine *engine, enum pass pass, const struct work *work,
                     uint32_t stride);

#endif
