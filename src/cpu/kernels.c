/* The CPU's loops over the logic that it shares with the GPU, for one instruction set. */
#include "cpu/align.h"

#define DEFINE_LOOP(function, call)                                             \
    static void loop_##function(const struct work *given, uint32_t count)       \
    {                                                                           \
        const struct work work = *given; /* a copy, which no store can alias */ \
        for (uint32_t i = 0; i < count; i++)                                    \
            (call);                                                             \
    }
#define SOLO_LOOP(function) DEFINE_LOOP(function, function(&work, i))
#define SPLIT_LOOP(function, lanes) DEFINE_LOOP(function, function(&work, i, 0, 1))
FOR_EACH_PASS(SOLO_LOOP, SPLIT_LOOP)

static void run(struct queue *queue, enum pass pass, const struct work *work, uint32_t count)
{
#define SOLO_ENTRY(function) loop_##function,
#define SPLIT_ENTRY(function, lanes) loop_##function,
    static void (*const loops[])(const struct work *,
                                 uint32_t) = {FOR_EACH_PASS(SOLO_ENTRY, SPLIT_ENTRY)};
    if (!queue->out_of_memory)
        loops[pass](work, count);
}

#define QUOTE(name) #name
#define QUOTE_VALUE(name) QUOTE(name)

void THIS_VARIANT(use_kernels)(struct backend *table)
{
    table->name = "CPU (" QUOTE_VALUE(VARIANT) ")";
    table->run = run;
    table->scan_reads = THIS_VARIANT(cpu_scan_reads);
    table->snake = THIS_VARIANT(cpu_snake);
    table->confirm_edits = THIS_VARIANT(cpu_confirm_edits);
    table->score = THIS_VARIANT(cpu_score);
    table->trace = THIS_VARIANT(cpu_trace);
    table->sweep_matrices = THIS_VARIANT(cpu_sweep);
    table->tally_slides = THIS_VARIANT(cpu_tally_slides);
    table->letters = &THIS_VARIANT(cpu_letters);
}
