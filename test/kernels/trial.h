/* One kernel's turn on one back end: its queue, its random numbers and its buffers. */
#ifndef BAMSIFT_TEST_TRIAL_H
#define BAMSIFT_TEST_TRIAL_H

#include "stage/backend.h"

struct trial {
    const char *kernel;
    const struct backend *backend;
    struct queue *queue;
    uint64_t random;
    bool quick;
    const char *bam; /* whose blocks are timed */
    uint64_t n_cases, n_mismatches;
    struct allocation *allocations;
};

uint64_t random_bits(struct trial *trial);
uint32_t random_below(struct trial *trial, uint64_t limit);
bool one_in(struct trial *trial, uint32_t odds);
/* From `low` to `high`, favouring both ends, small values and the neighbours of powers of two. */
uint32_t random_extreme(struct trial *trial, uint32_t low, uint32_t high);

/* Buffers last until release_buffers. Those of the back end are separate allocations, so that
 * sanitizers see overruns, and have noise wherever nothing was put. */
void *host_buffer(struct trial *trial, size_t size);
void *device_buffer(struct trial *trial, size_t size);
void *upload(struct trial *trial, const void *data, size_t size);
/* A host copy of a whole buffer. A change in its padding counts as a mismatch. */
void *download(struct trial *trial, const void *buffer);
void release_buffers(struct trial *trial);

/* Waits for the queue, and exits if it has failed. */
void finish(struct trial *trial);

/* Counts a case, and describes it if it does not hold. */
__attribute__((format(printf, 3, 4))) bool expect(struct trial *trial, bool holds,
                                                  const char *format, ...);

/* The shortest of a few runs of `call`, with the wait for it. */
double best_seconds(struct trial *trial, void (*call)(struct trial *, const void *),
                    const void *context);
__attribute__((format(printf, 2, 3))) void report(const struct trial *trial, const char *format,
                                                  ...);

#endif
