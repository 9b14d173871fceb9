/* The sort barrier. It takes in every output batch, and is the source of the steps after it. */
#include "engine/store.h"

static int hold_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    return store_records(slot->route->into[0], slot, OUTPUT_LEAD, slot->output_size, error);
}

static int gather_step(void *argument, struct error *error)
{
    struct slot *slot = argument;
    slot->work.holding.unwrap = slot->work.holding.kind == KEYED_RECORDS;
    return gather_items(slot, &slot->output, &slot->output_offsets, OUTPUT_LEAD, &slot->output_size,
                        error);
}

int cross_sort_barrier(struct engine *engine, struct route *route, struct error *error)
{
    bool bare = is_coordinate_order(engine->recipe.order);
    struct store *store = store_new(engine, bare ? RECORDS_BY_COORDINATE : KEYED_RECORDS, 1);
    if (!(route->into[0] = store))
        return fail_memory(error);
    add_step(route, "sort", hold_step, ON_DEVICE);
    return leave_sorted(engine, route, error);
}

int leave_sorted(struct engine *engine, struct route *route, struct error *error)
{
    struct store *store = route->into[0];
    if (run_route(engine, route, error))
        return -1;
    if (route->from)
        store_free(route->from);
    route_from_store(route, store, "sort");
    add_step(route, "sort", gather_step, ON_DEVICE);
    return 0;
}
