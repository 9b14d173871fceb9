/* The parts of choosing a back end that do not depend on what the input is. */
#ifndef BAMSIFT_ENGINE_CHOOSE_H
#define BAMSIFT_ENGINE_CHOOSE_H

#include "engine/plan.h"
#include "stage/backend.h"

/* Starting and stopping CUDA, and filling its pipeline. */
#define GPU_FIXED_SECONDS 0.27

/* Whether to try the GPU. The outcome is told why. */
bool gpu_is_wanted(const struct plan *plan, bool would_win, struct outcome *outcome);
/* Takes the CPU if `backend` is NULL, unless the GPU was demanded. `failure` is start_gpu's, or
 * NULL if the GPU was not tried. */
CHECKED int settle_backend(const struct plan *plan, const struct error *failure,
                           const struct backend **backend, struct outcome *outcome,
                           struct error *error);

#endif
