/* How far a run has come. A barrier, such as the sort, begins a new phase. */
#ifndef BAMSIFT_ENGINE_PROGRESS_H
#define BAMSIFT_ENGINE_PROGRESS_H

#include <stdint.h>

struct progress {
    const char *phase;
    uint64_t records;
    double share; /* of the phase that is done, or 0 if unknown */
};

/* Called for each batch, by one thread at a time, and with NULL when a phase is over. */
typedef void progress_watcher(const struct progress *progress);

#endif
