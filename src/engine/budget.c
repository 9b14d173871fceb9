/* Dividing the memory that a run may take between its slots and its stores. */
#include "base/system.h"
#include "engine/engine.h"

/* What a slot's buffers and scratch come to at worst, in batches. */
enum { CPU_SLOT = 7, CPU_CENSUS = 4, GPU_SLOT = 16, GPU_SLOT_ON_HOST = 4 };

enum { MOST_READ_AHEAD = 64 << 20, SLIGHT_BATCH = 16 << 10, WRITE_BOUND_BATCH = 16 << 20 };
enum { PROGRAM_SIZE = 12 << 20, CUDA_SIZE = 128 << 20, SMALLEST_GPU_BATCH = 1 << 20 };

static uint64_t left_after(uint64_t whole, uint64_t taken)
{
    return whole - MIN_OF(taken, whole / 4 * 3);
}

/* A thread's stack and its libdeflate compressors, which are far larger from level 8 on. */
static uint64_t thread_size(const struct engine *engine)
{
    return engine->sink.level >= 8 ? 10 << 20 : 5 << 18;
}

bool holds_records(const struct recipe *recipe)
{
    return recipe->order.by || recipe->pairs || recipe->duplicates.mark;
}

static bool aligns_reads(const struct recipe *recipe)
{
    return recipe->rescore || recipe->screen.wanted;
}

/* Leaving out some flags and low MAPQs usually does. */
static bool keeps_most(const struct rules *rules)
{
    return !(rules->active & ~RULE_BIT(RULE_FLAGS) & ~RULE_BIT(RULE_MAPQ)) &&
           !rules->required_flags && !rules->wanted_flags;
}

bool is_bound_by_writing(const struct engine *engine)
{
    const struct sink *sink = &engine->sink;
    bool compresses = sink->kind == SINK_RECORDS || sink_deflates(sink);
    return sink->output && (sink->output->target || sink->output->inode) && !compresses &&
           keeps_most(&engine->recipe.rules) && !holds_records(&engine->recipe);
}

/* A slot's counters for the reports, and `working` bytes beside each side's. */
static uint64_t census_size(const struct engine *engine, uint64_t working)
{
    uint64_t size = 0;
    for (int side = 0; side < N_SIDES; side++)
        if (engine->surveys[side].census)
            size += engine->surveys[side].census->tally_size + working;
    return size;
}

/* In a run of a few milliseconds, touching fresh memory and starting threads cost more than the
 * work. Compression is the exception. */
static bool is_slight(const struct engine *engine)
{
    enum { LARGEST_SLIGHT_INPUT = 256 << 10 };
    return engine->input_size <= LARGEST_SLIGHT_INPUT && !sink_deflates(&engine->sink) &&
           !aligns_reads(&engine->recipe) && !engine->plan->batch_size;
}

static void divide_for_cpu(struct engine *engine, uint64_t memory, int *n_slots)
{
    int threads = engine->plan->threads;
    if (is_slight(engine))
        engine->batch_size = SLIGHT_BATCH;
    uint64_t batch = MAX_OF(engine->batch_size, BLOCK_MAX_SIZE);
    uint64_t slot_size = CPU_SLOT * batch + census_size(engine, CPU_CENSUS * batch);
    *n_slots = is_slight(engine)
                   ? 1
                   : (int)clamp_i64((int64_t)(memory / 3 / slot_size), 2, 2 * (int64_t)threads);
    engine->room.held =
        left_after(memory, PROGRAM_SIZE + *n_slots * slot_size + threads * thread_size(engine));
}

static void divide_for_gpu(struct engine *engine, uint64_t memory, int *n_slots)
{
    const struct backend *backend = engine->backend;
    uint64_t on_gpu = backend->memory - MIN_OF(backend->memory, genome_size(engine));
    uint64_t slots = *n_slots = backend->n_slots;
    uint64_t for_slots = on_gpu / (!engine->plan->gpu_memory        ? GPU_SHARERS
                                   : holds_records(&engine->recipe) ? 2
                                                                    : 1);
    uint64_t affordable = MIN_OF(for_slots / GPU_SLOT, memory / 2 / GPU_SLOT_ON_HOST) / slots;
    /* Full batches would only delay the first write, and pin memory that adds no speed. */
    if (is_bound_by_writing(engine) && !aligns_reads(&engine->recipe))
        affordable = MIN_OF(affordable, WRITE_BOUND_BATCH);
    if (!engine->plan->batch_size)
        engine->batch_size =
            (uint32_t)MIN_OF(engine->batch_size, MAX_OF(affordable, SMALLEST_GPU_BATCH));
    uint64_t batches = slots * MAX_OF(engine->batch_size, SMALLEST_GPU_BATCH);
    uint64_t on_host = CUDA_SIZE + GPU_SLOT_ON_HOST * batches;
    engine->room.held = left_after(on_gpu, GPU_SLOT * batches + slots * census_size(engine, 0));
    engine->room.spilled = memory - MIN_OF(on_host + memory / 16, memory);
}

static uint64_t memory_allowed(const struct plan *plan)
{
    return plan->memory ? plan->memory : system_memory() / 2;
}

uint64_t most_read_ahead(const struct plan *plan)
{
    return plan->device == DEVICE_AUTO ? MIN_OF(MOST_READ_AHEAD, memory_allowed(plan) / 16) : 0;
}

void divide_memory(struct engine *engine, int *n_slots)
{
    const struct plan *plan = engine->plan;
    uint64_t memory = memory_allowed(plan) - MIN_OF(most_read_ahead(plan), engine->input_size);
    engine->batch_size = plan->batch_size ? plan->batch_size : engine->backend->batch_size;
    (engine->backend->on_host ? divide_for_cpu : divide_for_gpu)(engine, memory, n_slots);
}
