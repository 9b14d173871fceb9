/* Making and freeing the slots. */
#include "engine/engine.h"

enum { MOST_TALLY_MEMORY = 512 << 20 };

static int open_numbered_slot(void *engine, size_t number, struct error *error)
{
    return open_slot(((struct engine *)engine)->slots[number], error);
}

/* A slot takes its memory when it is first used. But pinning a GPU's is slow, so the slots that a
 * file is sure to need are opened side by side. */
static int open_needed_slots(struct engine *engine, struct error *error)
{
    bool known = !engine->backend->on_host && engine->input_size != UINT64_MAX;
    uint64_t needed = known ? engine->input_size / engine->batch_size : 0;
    return team_try(engine->team, MIN_OF(needed, (uint64_t)engine->n_slots), open_numbered_slot,
                    engine, error);
}

int make_slots(struct engine *engine, struct error *error)
{
    int count;
    divide_memory(engine, &count);
    /* Thousands of read groups make each slot's counters large. */
    for (int side = 0; side < N_SIDES; side++)
        if (engine->surveys[side].census)
            count =
                (int)MIN_OF((size_t)count,
                            2 + MOST_TALLY_MEMORY / (engine->surveys[side].census->tally_size + 1));
    if (engine->aside)
        engine->aside->backend = engine->backend;
    for (int i = 0; i < N_OUTLETS; i++)
        if (engine->outlets[i])
            engine->outlets[i]->backend = engine->backend;
    if (!(engine->slots = calloc((size_t)count, sizeof(struct slot *))))
        return fail_memory(error);
    for (; engine->n_slots < count; engine->n_slots++) {
        struct slot *slot = engine->slots[engine->n_slots] = calloc(1, sizeof *slot);
        if (!slot)
            return fail_memory(error);
        slot->engine = engine;
        slot->work = (struct work){.recipe = engine->recipe, .genome = engine->genome};
    }
    return open_needed_slots(engine, error);
}

static void free_slot(struct slot *slot)
{
    if (!slot)
        return;
    device_close(&slot->device);
    device_close(&slot->host);
    ks_free(&slot->chunk.text);
    ks_free(&slot->chunk.origins);
    parts_free(&slot->parsed);
    fastq_batch_free(&slot->reads);
    parts_free(&slot->rows);
    parts_free(&slot->text);
    free(slot);
}

void free_slots(struct engine *engine)
{
    for (int i = 0; i < engine->n_slots; i++) {
        for (int outlet = 0; outlet < N_OUTLETS; outlet++)
            free_slot(engine->slots[i]->outlets[outlet]);
        free_slot(engine->slots[i]->aside);
        free_slot(engine->slots[i]);
    }
    free(engine->slots);
}
