/* Taking batches through a list of steps. */
#include "engine/store.h"

void add_step(struct route *route, const char *stage, step_function *run, int traits)
{
    route->stages[route->n_steps] = stage;
    route->on_device[route->n_steps] = traits & ON_DEVICE;
    route->steps[route->n_steps++] = (struct step){.run = run, .ordered = traits & IN_ORDER};
}

void record_time(struct engine *engine, const char *stage, bool on_device, double seconds)
{
    struct outcome *outcome = engine->outcome;
    int i = 0;
    while (i < outcome->n_stages && strcmp(outcome->stages[i].name, stage) != 0)
        i++;
    outcome->n_stages += i == outcome->n_stages;
    outcome->stages[i].name = stage;
    outcome->stages[i].on_gpu |= on_device && !engine->backend->on_host;
    outcome->stages[i].seconds += seconds;
}

/* Stands in for a route's first step, to halt the pipeline while a store spills. */
static int begin_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    struct route *route = slot->route;
    if (!slot->device.queue && open_slot(slot, error))
        return -1;
    slot->turn = slot->engine->n_turns++;
    int status = route->first(slot, error);
    route->ended = slot->last;
    if (route == slot->engine->watched && status >= 0)
        report_progress(slot);
    for (size_t i = 0; i < COUNT_OF(route->into) && status == 0; i++)
        if (route->into[i] && store_full(route->into[i]))
            status = STEP_LAST;
    return status;
}

static int run_until_halted(struct engine *engine, struct route *route, struct error *error)
{
    if (route->from && store_refill(route->from, error))
        return -1;
    for (int i = 0; i < engine->n_slots; i++)
        engine->slots[i]->route = route;
    if (team_pipeline(engine->team, route->steps, route->n_steps, (void **)engine->slots,
                      engine->n_slots, error))
        return -1;
    for (size_t i = 0; i < COUNT_OF(route->into) && !route->ended; i++)
        if (route->into[i] && store_full(route->into[i]) && store_spill(route->into[i], error))
            return -1;
    return 0;
}

int run_route(struct engine *engine, struct route *route, struct error *error)
{
    if (engine->plan->watcher && !engine->watched)
        engine->watched = route;
    route->first = route->steps[0].run;
    route->steps[0].run = begin_step;
    for (int i = 0; i < route->n_steps; i++)
        record_time(engine, route->stages[i], route->on_device[i], 0);
    while (!route->ended)
        if (run_until_halted(engine, route, error))
            return -1;
    if (engine->plan->watcher && route == engine->watched) {
        engine->plan->watcher(NULL);
        engine->watched = NULL;
    }
    for (int i = 0; i < route->n_steps; i++)
        record_time(engine, route->stages[i], route->on_device[i], route->steps[i].seconds);
    for (size_t i = 0; i < COUNT_OF(route->into); i++)
        if (route->into[i] && store_seal(route->into[i], error))
            return -1;
    return 0;
}

int place_items(struct slot *slot, enum pass pass, uint32_t count, uint64_t *total,
                struct error *error)
{
    struct device *device = &slot->device;
    struct work *work = &slot->work;
    work->places = buffer_reserve(device, &slot->places, (count + 1) * sizeof *total);
    device_run(device, pass, work, count);
    device->backend->prefix_sum(device->queue, work->places, count);
    device_copy(device, total, work->places + count, sizeof *total);
    return device_wait(device, error);
}
