/* The state of a run, which its slots share. */
#ifndef BAMSIFT_ENGINE_STATE_H
#define BAMSIFT_ENGINE_STATE_H

#include <pthread.h>

#include "engine/slot.h"
#include "io/expression.h"
#include "io/reference.h"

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
    struct expression *expression;
    struct screen screen;
    struct seed_index seed_index; /* in the back end's memory */
    struct buffer screen_buffers[4];
    struct screen_counts screen_counts;
    struct engine *aside;              /* writes the rejected records */
    struct engine *outlets[N_OUTLETS]; /* write FASTQ; the first is this one */
    struct team *pipe_writers;         /* a thread to each outlet, however few the run has */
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
    struct output *per_read, *count, *json_counts;
    struct survey surveys[N_SIDES];
    struct named_regions depth_targets;
    struct gathering *gathering;
    struct orphans *orphans;
};

#endif
