/* What a command asks of the engine. */
#ifndef BAMSIFT_ENGINE_PLAN_H
#define BAMSIFT_ENGINE_PLAN_H

#include "engine/pairwise_plan.h"
#include "engine/progress.h"
#include "engine/selection.h"
#include "io/source.h"
#include "report/reports.h"

enum device_choice { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU };

struct plan {
    struct source_options input;
    struct sink_options output;
    const char *second_output, *singletons; /* of FASTQ, or NULL */
    struct recipe recipe;
    struct selection selection;
    const char *reference; /* for the stages; CRAM's is in `input` and `output` */
    bool ignore_reference_length;
    struct index_options index;
    bool replaces_input; /* with the output, once that is complete */
    bool pairs_named;    /* the user chose the recipe's */
    bool grouped;        /* the user says that a template's records are adjacent */
    const char *screen;  /* FASTA, or NULL */
    const char *per_read;
    struct report_plan reports;
    struct pairwise_plan pairwise;

    progress_watcher *watcher; /* or NULL */

    enum device_choice device;
    int gpu_number, threads;
    uint64_t memory, gpu_memory; /* 0 for the default */
    const char *temp_folder;
    uint32_t batch_size; /* 0 for the back end's own */
};

enum { MOST_STEPS = 48 };

struct outcome {
    struct verdict_counts verdicts;
    uint64_t n_unscreened;
    bool depth_left_out[N_SIDES]; /* of the bundled reports, for want of order */
    char device[256];
    struct error why; /* that device was chosen */
    struct stage_time {
        const char *name;
        bool on_gpu;
        double seconds;
    } stages[MOST_STEPS];
    int n_stages;
};

/* On success the outputs are complete, and await outputs_commit. */
typedef int plan_runner(const struct plan *plan, struct outputs *outputs, struct outcome *outcome,
                        struct error *error);
plan_runner run_plan;

#endif
