/* Choosing and starting the back end. */
#include "engine/choose.h"

#include <stdatomic.h>

#include "config.h"
#include "cpu/cpu.h"
#include "engine/engine.h"
#include "engine/module.h"

enum { MOST_PREFETCHED = 512 << 20, PIECES_AT_A_TIME = 32 };

/* The processor time that the GPU would take over, in seconds per GB of records. These are
 * from a Xeon host of an H100. */
static double seconds_moved(const struct engine *engine)
{
    const struct recipe *recipe = &engine->recipe;
    const struct sink *sink = &engine->sink;
    double seconds = source_has_blocks(engine->source) ? 2.2 : 0;
    for (int side = 0; side < N_SIDES; side++)
        seconds += counts_wanted(&engine->plan->reports, side) & COUNT_STATS ? 1.1 : 0;
    seconds += recipe->needs_bases || recipe->needs_all_bases ? 0.5 : 0;
    seconds += recipe->screen.wanted ? 3.5 : 0;
    seconds += recipe->rescore ? 1.5 : 0;
    seconds += recipe->order.by ? 1.5 : 0;
    seconds += recipe->duplicates.mark ? 1 : 0;
    seconds += recipe->pairs && !engine->mates_adjacent ? 0.6 : 0;
    if (sink_deflates(sink) && sink->level <= GPU_HIGHEST_LEVEL)
        seconds += sink->level == 1 ? 4 : 3 * sink->level;
    return seconds;
}

/* The seconds that a GB takes even with the GPU: to write it, or to copy it. Text costs more than
 * blocks, since a GPU's batches do not stay in the host's cache. Decoding CRAM hides the copies. */
static double seconds_left(const struct engine *engine)
{
    return is_bound_by_writing(engine)             ? 0.35
           : source_format(engine->source) == cram ? 0
           : source_has_blocks(engine->source)     ? 0.03
                                                   : 0.08;
}

/* The input's size from which the GPU should finish first. */
static double break_even_size(const struct engine *engine)
{
    enum htsExactFormat format = source_format(engine->source);
    double saved = seconds_moved(engine) / engine->plan->threads - seconds_left(engine);
    double inflation = format == cram ? 20 : format == sam || source_fastq(engine->source) ? 1 : 5;
    return saved > 0 ? GPU_FIXED_SECONDS / saved * 1e9 / inflation : 1e18;
}

enum { START_CUDA, LOAD_TABLES, PREFETCH, N_START_TASKS };

struct start {
    struct engine *engine;
    struct error failure;
    atomic_bool over;
    struct error *error; /* of the regions */
    int status;
};

/* While one thread starts CUDA, the others read. What they cannot read is met again later. */
static void start_or_read(void *context, size_t task)
{
    struct start *start = context;
    struct engine *engine = start->engine;
    if (task == START_CUDA) {
        const struct plan *plan = engine->plan;
        engine->backend = start_gpu(plan->gpu_number,
                                    plan->gpu_memory ? plan->gpu_memory + genome_size(engine) : 0,
                                    &start->failure);
        start->over = true;
        return;
    }
    if (task == PREFETCH) {
        source_prefetch(engine->source, MOST_PREFETCHED, &start->over);
        return;
    }
    start->status = watch_regions(engine, start->error);
    struct error ignored;
    if (engine->plan->screen && screen_index(&engine->screen, &ignored))
        return;
    uint32_t n_pieces = reference_n_pieces(engine->reference), pieces[PIECES_AT_A_TIME];
    for (uint32_t next = 0; next < n_pieces && !start->over;) {
        size_t count = 0;
        while (count < PIECES_AT_A_TIME && next < n_pieces)
            pieces[count++] = next++;
        if (reference_load(engine->reference, pieces, count, &ignored))
            return;
    }
}

bool gpu_is_wanted(const struct plan *plan, bool would_win, struct outcome *outcome)
{
    describe_error(&outcome->why, "%s",
                   plan->device != DEVICE_AUTO ? "it was asked for"
                   : !WITH_CUDA                ? "this build has no CUDA"
                   : would_win                 ? "the job is large enough to repay starting CUDA"
                                               : "the job would not repay starting CUDA");
    return plan->device == DEVICE_AUTO ? WITH_CUDA && would_win : plan->device == DEVICE_GPU;
}

int settle_backend(const struct plan *plan, const struct error *failure,
                   const struct backend **backend, struct outcome *outcome, struct error *error)
{
    if (failure && !*backend) {
        describe_error(&outcome->why, "no usable GPU: %s", failure->message);
        if (plan->device == DEVICE_GPU)
            return fail(error, "%s", outcome->why.message);
    }
    if (!*backend)
        *backend = cpu_backend(cpu_best_level());
    snprintf(outcome->device, sizeof outcome->device, "%s", (*backend)->name);
    return 0;
}

int choose_backend(struct engine *engine, struct error *error)
{
    const struct plan *plan = engine->plan;
    struct start start = {.engine = engine, .error = error};
    double threshold = break_even_size(engine);
    uint64_t most = WITH_CUDA ? most_read_ahead(plan) : 0;
    uint64_t enough = (uint64_t)MIN_OF(threshold, (double)most);
    if (source_weigh(engine->source, enough, &engine->input_size, error))
        return -1;
    bool wanted = gpu_is_wanted(plan, threshold < 1e18 && (double)engine->input_size >= threshold,
                                engine->outcome);
    if (wanted)
        team_for(engine->team, N_START_TASKS, start_or_read, &start);
    if (wanted ? start.status : watch_regions(engine, error))
        return -1;
    return settle_backend(plan, wanted ? &start.failure : NULL, &engine->backend, engine->outcome,
                          error);
}
