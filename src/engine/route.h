/* A route is a list of steps, which batches are taken through. */
#ifndef BAMSIFT_ENGINE_ROUTE_H
#define BAMSIFT_ENGINE_ROUTE_H

#include "engine/plan.h"
#include "stage/device.h"

struct engine;
struct slot;

/* A step takes a struct slot. */
typedef int step_function(void *slot, struct error *error);

enum step_traits { ANY_ORDER = 0, IN_ORDER = 1, ON_DEVICE = 2 };

/* The steps from the input or a store to the output or other stores. */
struct route {
    struct step steps[MOST_STEPS];
    const char *stages[MOST_STEPS];
    bool on_device[MOST_STEPS];
    int n_steps;
    struct store *from, *into[2];
    struct store *merging; /* whose pages it loads */
    step_function *first;
    bool ended;
    uint64_t n_items, n_dealt; /* of `from`, while progress is watched */
};

/* `stage` is the name that the step's time is reported under. */
void add_step(struct route *route, const char *stage, step_function *run, int traits);
void record_time(struct engine *engine, const char *stage, bool on_device, double seconds);
/* Takes every batch through, and then seals the stores that it filled. */
CHECKED int run_route(struct engine *engine, struct route *route, struct error *error);
/* Has a pass size `count` things, and turns the sizes into places. */
CHECKED int place_items(struct slot *slot, enum pass pass, uint32_t count, uint64_t *total,
                        struct error *error);

#endif
