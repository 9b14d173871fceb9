/* A store takes in any number of items, and gives them back in order. It holds them in the back
 * end's memory up to its budget. Past that it spills them as sorted runs, and gives them back in
 * rounds, each a range of keys that fits the budget. */
#ifndef BAMSIFT_ENGINE_STORE_H
#define BAMSIFT_ENGINE_STORE_H

#include "engine/heap.h"
#include "io/spill.h"

/* Whole items of one run, in one BGZF block unless it is one larger item. */
struct page {
    uint64_t offset; /* in the spill */
    uint32_t packed_size, plain_size, n_items, run;
};

struct runs {
    struct spill spill;
    struct page *pages; /* run after run */
    size_t n_pages, pages_capacity;
    uint32_t count;
    struct heap fences;
};

struct merge {
    uint32_t *order;   /* the pages, by their first items */
    bool *can_begin;   /* whether a round can begin with order[i] */
    size_t next;       /* where in `order` the next round does */
    uint32_t *latest;  /* each run's last page before that, or NO_PAGE */
    uint32_t *loading; /* this round's pages */
    size_t n_loading, n_loaded;
    uint32_t bound_pages[2];
    const uint64_t *bound_handles[2];
};

struct store {
    struct engine *engine;
    struct room room;
    struct heap heap;
    struct holding sorted; /* what is to be dealt now; its `first` is how much has been */
    struct device device;
    struct buffer groups, bounds;
    const uint64_t *group_sizes; /* in host memory */
    struct runs runs;
    struct merge merge;
    struct store *next;
};

/* It takes one part in `parts` of the room that is free. NULL for want of memory. */
struct store *store_new(struct engine *engine, enum item_kind kind, int parts);
void store_free(struct store *store);

/* Whether the batches under way could take it past its budget. */
bool store_full(struct store *store);
CHECKED int store_spill(struct store *store, struct error *error);
/* No more items will come. */
CHECKED int store_seal(struct store *store, struct error *error);

/* Begins a route whose batches are the sealed store's items, from the first: after its first step,
 * the slot's holding gives `n_dealt` of them. */
void route_from_store(struct route *route, struct store *store, const char *stage);
/* Loads the next round, if the last has been dealt. */
CHECKED int store_refill(struct store *store, struct error *error);

/* Copies the dealt items to these buffers, after `lead` bytes. They become the slot's batch, and
 * `size` receives where they end. */
CHECKED int gather_items(struct slot *slot, struct buffer *bytes, struct buffer *offsets,
                         uint32_t lead, uint32_t *size, struct error *error);
/* Adds the slot's batch of records, which lie in its bytes from `lead` to `size`. */
CHECKED int store_records(struct store *store, struct slot *slot, uint32_t lead, uint32_t size,
                          struct error *error);

/* For runs.c and merge.c. */
CHECKED int prepare_dealing(struct store *store, struct error *error);
CHECKED int write_run(struct store *store, struct error *error);
CHECKED int order_pages(struct store *store, struct error *error);
void rewind_merge(struct store *store);
CHECKED int load_round(struct store *store, struct error *error);
void free_merge(struct merge *merge);

#endif
