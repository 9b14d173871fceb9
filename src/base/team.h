/* The threads of a run. They share out parallel loops and the batches of a pipeline. */
#ifndef BAMSIFT_BASE_TEAM_H
#define BAMSIFT_BASE_TEAM_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct team;

/* `size` counts the calling thread. The others start only when there is work for them. */
struct team *team_new(int size);
void team_free(struct team *team);
int team_size(const struct team *team);

/* The calling thread's number, below team_size. */
int team_member(void);

/* Calls body(context, i) for each i below count, here and on any idle thread. Loops may nest. */
void team_for(struct team *team, size_t count, void (*body)(void *, size_t), void *context);

/* As team_for, for a body that can fail. The error is that of the lowest i. */
CHECKED int team_try(struct team *team, size_t count, int (*body)(void *, size_t, struct error *),
                     void *context, struct error *error);

/* What the first step of a pipeline returns for the final batch. */
enum { STEP_LAST = 1 };

struct step {
    int (*run)(void *slot, struct error *error);
    bool ordered;   /* takes batches one at a time, in input order; the first step must */
    double seconds; /* spent in it, over all threads */
};

/* Takes batches through the steps, each in one of `slots`, whose number bounds memory. The error is
 * that of the earliest batch that failed, whatever the timing. */
CHECKED int team_pipeline(struct team *team, struct step *steps, int n_steps, void **slots,
                          int n_slots, struct error *error);

#endif
