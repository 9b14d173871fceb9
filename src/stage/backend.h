/* A back end: one table of functions, chosen once for a run. */
#ifndef BAMSIFT_STAGE_BACKEND_H
#define BAMSIFT_STAGE_BACKEND_H

#include "base/error.h"
#include "base/team.h"
#include "record/block.h"
#include "stage/passes.h"

/* Work is put on a queue and done in order, though perhaps not before `wait`. After a failure the
 * queue does nothing more, and `wait` reports it. One thread uses a queue at a time. */
struct queue;

struct slide; /* align/offsets.h */
struct sweep; /* align/sweep.h */

/* Inflated bytes whose records are to be found. */
struct stream {
    const uint8_t *bytes;
    uint32_t size;
    int32_t n_contigs;
};

/* Where a walk from record to record stopped: at the end, at a record that the stream does not
 * finish, or at a length that no record can have. */
struct walk_end {
    uint32_t offset, n_records;
};

/* `offsets` may be NULL. The walk also stops at the first record that begins at or after `until`.
 */
SHARED struct walk_end walk_records(const uint8_t *bytes, uint32_t size, uint32_t from,
                                    uint32_t until, uint32_t *offsets)
{
    struct walk_end end = {from, 0};
    while (end.offset < until && size - end.offset >= 4) {
        uint32_t word = load_u32(bytes + end.offset);
        if (!record_length_word_valid(word) || word > size - end.offset - 4)
            break;
        if (offsets)
            offsets[end.n_records] = end.offset;
        end.n_records++;
        end.offset += word + 4;
    }
    return end;
}

/* Pointers are into the back end's memory unless they say otherwise. */
struct backend {
    const char *version; /* of bamsift, since a module shares every struct with the program */
    const char *name;
    bool on_host;        /* its memory is the host's */
    uint64_t memory;     /* of its own that the run may take */
    uint32_t batch_size; /* inflated bytes in a batch that keeps it busy */
    int n_slots;         /* batches worth having under way; 0 for two a thread */

    /* `team` lends threads to the work that is done on the host. NULL on failure. */
    struct queue *(*queue_new)(struct team *team);
    void (*queue_free)(struct queue *);
    CHECKED int (*wait)(struct queue *, struct error *);

    /* These two return NULL on failure. Staging memory is host memory that copies quickly. */
    void *(*allocate)(struct queue *, size_t size);
    void *(*allocate_staging)(struct queue *, size_t size);
    void (*release)(struct queue *, void *memory, size_t size);
    void (*release_staging)(struct queue *, void *memory, size_t size);
    /* At this moment, with what other programs have taken. NULL where `on_host`. */
    uint64_t (*free_memory)(void);
    /* Either side may be host memory. */
    void (*copy)(struct queue *, void *to, const void *from, size_t size);
    void (*clear)(struct queue *, void *memory, size_t size);

    /* faults[i] receives an enum block_fault. */
    void (*inflate)(struct queue *, const uint8_t *packed, const struct block *blocks,
                    uint32_t count, uint8_t *plain, uint8_t *faults);
    /* Does what it can of `split` without knowing where the first record begins. */
    void (*prepare_split)(struct queue *, const struct stream *);
    /* Follows prepare_split and a wait. Has the effect of walk_records from `from`. */
    struct walk_end (*split)(struct queue *, const struct stream *, uint32_t from,
                             uint32_t *offsets);

    void (*run)(struct queue *, enum pass, const struct work *, uint32_t count);
    /* Counts checksums, and bases and qualities by cycle, for each of the census's scanned reads.
     */
    void (*scan_reads)(struct queue *, const struct work *);
    /* Replaces count + 1 values with the sum of those before each. */
    void (*prefix_sum)(struct queue *, uint64_t *values, size_t count);
    /* Stable. Only the lowest `bits` of a key count; `values` may be NULL. */
    void (*sort)(struct queue *, uint64_t *keys, uint64_t *values, size_t count, int bits);
    /* Stable, by the whole keys of keyed items. */
    void (*sort_items)(struct queue *, uint64_t *keys, uint64_t *handles, size_t count);

    /* Each sets the pairs' results; `confirm_edits` follows `snake`. */
    void (*snake)(struct queue *, const struct pair_set *);
    void (*confirm_edits)(struct queue *, const struct pair_set *);
    void (*score)(struct queue *, const struct pair_set *, const struct scoring *);
    /* As `score`, and leaves each pair's alignment in the arena. */
    void (*trace)(struct queue *, const struct pair_set *, const struct scoring *);
    /* These two arrays are in host memory, and must last until a wait. */
    void (*sweep_matrices)(struct queue *, struct sweep *, uint32_t count, const struct scoring *);
    void (*tally_slides)(struct queue *, const struct slide *, uint32_t count);
    const struct letter_kernels *letters; /* only the CPU has them */

    /* Encodes plain[cuts[i], cuts[i + 1]) as BGZF block i, end to end in `packed`, which holds
     * BLOCK_MAX_SIZE bytes for each. ends[i] receives where block i ends. Levels are htslib's. */
    void (*deflate)(struct queue *, const uint8_t *plain, const uint32_t *cuts, uint32_t count,
                    int level, uint8_t *packed, uint32_t *ends);
};

/* Higher levels ask for smaller files than the GPU's encoder makes, and are left to the CPU. */
enum { GPU_HIGHEST_LEVEL = 6 };

/* The CUDA module's one symbol. It starts the GPU with that number, and lets the run take
 * `memory_limit` bytes of it (0 for all). NULL on failure. */
typedef const struct backend *gpu_opener(int number, uint64_t memory_limit, struct error *);
#define GPU_OPENER_NAME "bamsift_open_gpu"

#endif
