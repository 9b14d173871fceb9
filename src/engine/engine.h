/* Inside the engine: the state of a run, and the steps that a batch takes. */
#ifndef BAMSIFT_ENGINE_ENGINE_H
#define BAMSIFT_ENGINE_ENGINE_H

#include <pthread.h>

#include "engine/plan.h"
#include "io/expression.h"
#include "io/reference.h"
#include "stage/device.h"

/* A step takes a struct slot. */
typedef int step_function(void *slot, struct error *error);

enum step_traits { ANY_ORDER = 0, IN_ORDER = 1, ON_DEVICE = 2 };

/* The steps from the input or a store to the output or other stores. */
struct route {
    struct step steps[MOST_STEPS];
    const char *stages[MOST_STEPS];
    bool on_device[MOST_STEPS];
    int n_steps;
    struct store *from, *into[2];
    struct store *merging; /* whose pages it loads */
    step_function *first;
    bool ended;
    uint64_t n_items, n_dealt; /* of `from`, while progress is watched */
};

/* The room that one batch takes on its way through the steps. */
struct slot {
    struct engine *engine;
    struct device device;
    struct device host;   /* the CPU's, for what the run's back end leaves to it */
    struct work work;     /* its `batch` is the input until the output has been made */
    struct status status; /* as last fetched */
    bool last;
    struct route *route;
    uint64_t turn; /* grows from batch to batch */

    struct chunk chunk;
    struct parts parsed;
    struct fastq_batch reads; /* in place of those, for FASTQ */
    struct stream stream;
    uint8_t head[4];          /* the stream's first bytes */
    uint32_t input_size;      /* the stream's, and that of a record begun before it */
    uint32_t records_end;     /* of the last that ends in the stream */
    uint64_t first_record;    /* its number in the input, from 0 */
    uint64_t earlier_records; /* of those, in the files before its own */
    struct buffer packed, blocks, faults, origins, plain, offsets;

    struct buffer status_buffer, verdicts, measures, pieces_asked, wanted, pairs, arena;
    struct parts rows;
    struct buffer failures, expression_holds, md_repairs;
    struct slot *aside;              /* for its rejected records */
    struct slot *outlets[N_OUTLETS]; /* for FASTQ */
    struct buffer lined_up, directed, outlet_numbers;
    struct buffer searches, screen_places, hit_buffer;
    const int32_t *hits; /* in host memory */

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

    uint32_t n_dealt, n_pages; /* of a store's items, and of its pages */
    struct loaded_page *page_list;
    const uint32_t *page_numbers;
    struct buffer items, pages, page_blocks, marks, library_counts;
};

/* Without --gpu-memory, a run leaves room for this many like it to share the GPU. */
enum { GPU_SHARERS = 4 };

/* Bytes that stores may take: of the back end's memory, and of the host's for what they spill. */
struct room {
    uint64_t held, spilled;
};

struct input_index {
    struct index *index; /* NULL if htslib makes it */
    struct output *output;
    uint64_t start, second_block; /* as source_start gives them */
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
    struct plan *plan; /* the command's, fitted to the input */
    struct outcome *outcome;
    struct recipe recipe; /* the plan's, with what follows from it */
    struct team *team;
    const struct backend *backend;
    uint32_t batch_size;
    struct slot **slots;
    int n_slots;

    struct source *source;
    uint64_t input_size;        /* UINT64_MAX for a long pipe */
    kstring_t unfinished;       /* a record that the next batch completes */
    _Atomic uint64_t n_records; /* which the progress is read from */
    uint64_t earlier_records;

    /* For what every slot shares; the lock also guards the outcome. */
    pthread_mutex_t lock;
    struct device device;
    struct reference *reference;
    struct genome genome; /* in the back end's memory */
    struct buffer contigs, bases;
    bool *pieces_sent;
    struct lists lists; /* in host memory */
    struct buffer list_buffers[8];
    int n_list_buffers;
    struct expression *expression;
    struct screen screen;
    struct seed_index seed_index; /* in the back end's memory */
    struct buffer screen_buffers[4];
    struct screen_counts screen_counts;
    struct engine *aside;              /* writes the rejected records */
    struct engine *outlets[N_OUTLETS]; /* write FASTQ; the first is this one */
    struct unsettled {
        kstring_t records; /* whose mates may begin the next batch to be written */
        uint32_t offsets[2], count;
    } unsettled;

    struct room room; /* that no store has taken */
    struct store *stores;
    uint64_t n_turns;
    const struct route *watched; /* for progress; those that spill or merge run within it */
    struct input_index input_index;

    struct store *spool;   /* NULL if the input is read again instead */
    uint64_t n_first_time; /* the records that it had */
    struct buffer duplicate_marks, mate_marks;
    bool mates_adjacent;
    _Atomic bool barcode_seen;
    kstring_t held_back; /* records whose mates may begin the next batch */
    struct libraries libraries;
    struct buffer group_names, library_numbers;

    struct sink sink;
    uint8_t open_block[BLOCK_WRITE_SIZE]; /* output that the next batch continues */
    uint32_t open_size;
    struct output *per_read, *count, *json_counts;
    struct survey surveys[N_SIDES];
    struct named_regions depth_targets;
    struct gathering *gathering;
    struct orphans *orphans;
};

/* choose.c */
CHECKED int choose_backend(struct engine *engine, struct error *error);

/* genome.c */
uint64_t genome_size(const struct engine *engine);
CHECKED int share_genome(struct engine *engine, struct error *error);
CHECKED int provide_bases(struct slot *slot, struct error *error);

/* lists.c */
CHECKED int read_lists(struct engine *engine, struct error *error);
CHECKED int share_lists(struct engine *engine, struct error *error);
/* The header without the read groups that are dropped, or NULL if none is. The caller frees it. */
CHECKED int selected_header(const struct engine *engine, sam_hdr_t **header, struct error *error);
void free_lists(struct engine *engine);

/* status.c: waits, brings slot->status up to date, and reports a record's fault. */
CHECKED int fetch_status(struct slot *slot, struct error *error);

/* progress.c: tells the plan's watcher, after a route's first step. */
void report_progress(const struct slot *slot);

/* engine.c */
void add_reading_steps(const struct engine *engine, struct route *route);

/* budget.c: sets the engine's batch size and room. */
void divide_memory(struct engine *engine, int *n_slots);
/* How much of a pipe may be held in order to choose a device. */
uint64_t most_read_ahead(const struct plan *plan);

/* route.c. `stage` is the name that the step's time is reported under. */
void add_step(struct route *route, const char *stage, step_function *run, int traits);
void record_time(struct engine *engine, const char *stage, bool on_device, double seconds);
/* Takes every batch through, and then seals the stores that it filled. */
CHECKED int run_route(struct engine *engine, struct route *route, struct error *error);
/* Has a pass size `count` things, and turns the sizes into places. */
CHECKED int place_items(struct slot *slot, enum pass pass, uint32_t count, uint64_t *total,
                        struct error *error);

/* decode.c */
CHECKED int open_slot(struct slot *slot, struct error *error);
step_function read_step, decode_step, split_step;
/* rename.c */
step_function rename_step;
/* judge.c */
step_function check_step, expression_step, count_errors_step, snake_step, rescore_step,
    describe_step, list_step;
/* The slot's input batch, which is in host memory after a wait. */
struct batch fetch_input(struct slot *slot);
/* Has one pass propose at most `most` pairs, and another fill them. */
CHECKED int make_pairs(struct slot *slot, size_t most, enum pass propose, enum pass fill,
                       struct error *error);
/* screen.c */
CHECKED int open_screen(struct engine *engine, struct error *error);
CHECKED int share_screen(struct engine *engine, struct error *error);
step_function screen_step, count_hits_step, score_hits_step;
/* emit.c */
step_function size_step, emit_step;
/* Places the records that the slot's work emits. */
CHECKED int size_output(struct slot *slot, struct error *error);
void reserve_output(struct slot *slot);
/* branch.c. Call free_branch_engine whatever the first returns. */
CHECKED int open_branch_engine(const struct engine *engine, const struct sink_options *options,
                               struct outputs *outputs, struct engine **opened,
                               struct error *error);
void free_branch_engine(struct engine *own);
/* Gives the slot's work to its branch for that engine, which is made on first use. */
CHECKED int enter_branch(const struct slot *slot, struct engine *own, struct slot **entered,
                         struct error *error);
/* These take a branch's output batch to its sink. The second and last go in order. */
CHECKED int prepare_branch(struct slot *branch, struct error *error);
step_function cut_branch, encode_branch, write_branch;
/* rejects.c */
CHECKED int open_rejects(struct engine *engine, struct outputs *outputs, struct error *error);
step_function set_aside_step, cut_rejects_step, encode_rejects_step, write_rejects_step;
CHECKED int finish_rejects(struct engine *engine, struct error *error);
/* sorter.c: runs the route so far into the sort, and begins a new one after it. */
CHECKED int cross_sort_barrier(struct engine *engine, struct route *route, struct error *error);
/* replay.c. Runs the route so far into a store of notes, which takes one part in `parts` of the
 * room, and sees to it that the input can come again. Then it clears a mark for each record, and
 * begins a route that deals the notes by name. */
CHECKED int collect_notes(struct engine *engine, struct route *route, const char *stage,
                          step_function *note_step, int parts, struct buffer *marks,
                          struct error *error);
/* Runs a route from a store, and frees that. */
CHECKED int use_up_notes(struct engine *engine, struct route *route, struct error *error);
/* Begins a route on which the input comes again. */
void route_from_replay(struct engine *engine, struct route *route);
/* Has a pass leave notes on the batch's records in the route's first store. */
CHECKED int note_records(struct slot *slot, enum pass pass, struct error *error);
size_t marks_size(uint64_t n_records);
void use_marks(struct slot *slot, const struct buffer *marks);
/* duplicates.c and mates.c. After these barriers, the new route replays the input. */
CHECKED int cross_duplicate_barrier(struct engine *engine, struct route *route,
                                    struct error *error);
CHECKED int cross_pair_barrier(struct engine *engine, struct route *route, struct error *error);
bool said_to_be_grouped(const struct engine *engine);
CHECKED int find_whether_adjacent(struct engine *engine, struct error *error);
step_function regroup_step, mates_step;
/* The same, for a route whose own steps fill its first store. */
CHECKED int leave_sorted(struct engine *engine, struct route *route, struct error *error);
/* indexer.c */
CHECKED int open_input_index(struct engine *engine, struct outputs *outputs, struct error *error);
bool indexed_by_htslib(const struct engine *engine);
step_function locate_input_step, index_input_step;
CHECKED int finish_input_index(struct engine *engine, struct error *error);
/* census.c */
step_function number_step, count_input_step, count_output_step, overlaps_step, place_step,
    join_step, sweep_step, count_split_step;
/* orphans.c: follows the joining of a batch of adjacent mates, and waits for the device. */
CHECKED int check_orphans(struct slot *slot, struct error *error);
void free_orphans(struct orphans *orphans);
/* gather.c */
CHECKED int gather_shards(struct engine *engine, struct outputs *outputs, struct error *error);
void free_gathering(struct gathering *gathering);
/* surveys.c */
struct surveyed {
    sam_hdr_t *header;
    const char *name;
    bool judged; /* the records are those that rules kept */
};
CHECKED int open_survey(struct engine *engine, enum side side, const struct surveyed *surveyed,
                        struct outputs *outputs, struct error *error);
CHECKED int open_surveys(struct engine *engine, struct outputs *outputs, struct error *error);
CHECKED int watch_regions(struct engine *engine, struct error *error);
/* Follows the closing of the slots' devices. */
void free_surveys(struct engine *engine);

/* reports.c */
CHECKED int write_reports(struct engine *engine, struct outputs *outputs, struct error *error);

/* idxstats.c */
bool answer_from_index(struct engine *engine);
/* encode.c */
step_function locate_step, cut_step, deflate_step, write_blocks_step, index_step;
step_function fetch_step, format_step, write_text_step, write_records_step;
/* Has the slot's `written` describe the batch once the device is done. */
void fetch_locations(struct slot *slot, struct buffer *offsets, bool for_index);
/* Encodes the batch's blocks as `cut_list` gives them. */
CHECKED int deflate_cuts(struct slot *slot, int level, struct error *error);
bool backend_deflates(const struct engine *engine);

#endif
