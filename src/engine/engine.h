/* Inside the engine: what each file offers the others, which is mostly steps for a batch. */
#ifndef BAMSIFT_ENGINE_ENGINE_H
#define BAMSIFT_ENGINE_ENGINE_H

#include "engine/state.h"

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

/* steps.c */
CHECKED int run_steps(struct engine *engine, struct error *error);
void add_reading_steps(const struct engine *engine, struct route *route);

/* slots.c */
CHECKED int make_slots(struct engine *engine, struct error *error);
void free_slots(struct engine *engine);

/* budget.c: sets the engine's batch size and room. */
void divide_memory(struct engine *engine, int *n_slots);
/* Whether records wait for later ones, as in sorting. */
bool holds_records(const struct recipe *recipe);
/* Whether most records go uncompressed to a file or pipe, while others are still being read. */
bool is_bound_by_writing(const struct engine *engine);
/* How much of a pipe may be held in order to choose a device. */
uint64_t most_read_ahead(const struct plan *plan);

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
