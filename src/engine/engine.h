/* Inside the engine: the state of a run, and the steps that a batch takes. */
#ifndef BAMSIFT_ENGINE_ENGINE_H
#define BAMSIFT_ENGINE_ENGINE_H

#include <pthread.h>

#include "engine/plan.h"
#include "io/reference.h"
#include "stage/device.h"

/* The room that one batch takes on its way through the steps. */
struct slot {
    struct engine *engine;
    struct device device;
    struct device host;   /* the CPU's, for what the run's back end leaves to it */
    struct work work;     /* its `batch` is the input until the output has been made */
    struct status status; /* as last fetched */
    bool last;

    struct chunk chunk;
    struct parts parsed;
    struct stream stream;
    uint8_t head[4];       /* the stream's first bytes */
    uint32_t input_size;   /* the stream's, and that of a record begun before it */
    uint64_t first_record; /* its number in the input, from 0 */
    struct buffer packed, blocks, faults, plain, offsets;

    struct buffer status_buffer, verdicts, measures, pieces_asked, wanted, pairs, arena;
    struct parts rows;

    uint32_t output_size; /* with OUTPUT_LEAD */
    struct buffer places, output, output_offsets;

    struct counter *counters[N_SIDES], *counter; /* the last is that of the side being counted */
    uint64_t first_written; /* the batch's first record's number in the output */

    struct indexed_batch written; /* in host memory, as are the next three */
    struct batch fetched;
    const uint8_t *encoded;
    uint32_t *cut_list;
    struct buffer cuts, ends, deflated, entries;
    struct parts text;
};

/* The reports on one side's records. */
struct survey {
    struct census *census; /* NULL if nothing is wanted */
    struct split *split;
    struct regions targets;
    struct census_options options;
    struct findings findings;
    struct output *files[N_REPORTS];
    uint64_t n_records;
};

struct engine {
    const struct plan *plan;
    struct outcome *outcome;
    struct recipe recipe; /* the plan's, with what follows from it */
    struct team *team;
    const struct backend *backend;
    uint32_t batch_size;
    struct slot **slots;
    int n_slots;

    struct source *source;
    uint64_t input_size;  /* UINT64_MAX for a long pipe */
    kstring_t unfinished; /* a record that the next batch completes */
    uint64_t n_records;

    /* For what every slot shares; the lock also guards the outcome. */
    pthread_mutex_t lock;
    struct device device;
    struct reference *reference;
    struct genome genome; /* in the back end's memory */
    struct buffer contigs, bases;
    bool *pieces_sent;

    struct sorter *sorter;
    struct sink sink;
    uint8_t open_block[BLOCK_WRITE_SIZE]; /* output that the next batch continues */
    uint32_t open_size;
    struct output *per_read;
    struct survey surveys[N_SIDES];
};

/* choose.c */
CHECKED int choose_backend(struct engine *engine, struct error *error);

/* genome.c */
CHECKED int share_genome(struct engine *engine, struct error *error);
CHECKED int provide_bases(struct slot *slot, struct error *error);

/* status.c: waits, brings slot->status up to date, and reports a record's fault. */
CHECKED int fetch_status(struct slot *slot, struct error *error);

/* A step takes a struct slot. */
typedef int step_function(void *slot, struct error *error);

/* decode.c */
step_function read_step, decode_step, split_step;
/* judge.c */
step_function check_step, count_errors_step, snake_step, rescore_step, describe_step, list_step;
/* emit.c */
step_function size_step, emit_step;
void reserve_output(struct slot *slot);
/* sorter.c */
struct sorter *sorter_new(void);
void sorter_free(struct engine *engine);
step_function make_room_step, hold_step, deal_step, gather_step;
CHECKED int sort_held_records(struct engine *engine, struct error *error);
/* census.c */
step_function number_step, count_input_step, count_output_step, overlaps_step, place_step,
    join_step, sweep_step, count_split_step;
/* surveys.c */
CHECKED int open_surveys(struct engine *engine, struct outputs *outputs, struct error *error);
bool answer_from_index(struct engine *engine);
CHECKED int write_reports(struct engine *engine, struct outputs *outputs, struct error *error);
/* Follows the closing of the slots' devices. */
void free_surveys(struct engine *engine);
/* encode.c */
step_function locate_step, cut_step, deflate_step, write_blocks_step, index_step;
step_function fetch_step, format_step, write_text_step, write_records_step;
bool backend_deflates(const struct engine *engine);

#endif
