#include "engine/store.h"

static uint64_t items_stored(const struct store *store)
{
    uint64_t count = 0;
    for (size_t i = 0; i < store->runs.n_pages; i++)
        count += store->runs.pages[i].n_items;
    return store->runs.count ? count : store->sorted.n_sorted;
}

void report_progress(const struct slot *slot)
{
    const struct engine *engine = slot->engine;
    struct route *route = slot->route;
    struct progress progress = {"reading", engine->n_records, 0};
    if (route->from) {
        route->n_items = route->n_items ? route->n_items : items_stored(route->from);
        route->n_dealt += slot->n_dealt;
        progress = (struct progress){route->into[0] ? route->stages[0] : "writing", route->n_dealt,
                                     (double)route->n_dealt / (double)MAX_OF(route->n_items, 1)};
    } else if (engine->input_size && engine->input_size != UINT64_MAX) {
        progress.share = (double)source_bytes_read(engine->source) / (double)engine->input_size;
    }
    engine->plan->watcher(&progress);
}
