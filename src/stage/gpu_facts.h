/* Asking the CUDA module about a GPU without starting it. */
#ifndef BAMSIFT_STAGE_GPU_FACTS_H
#define BAMSIFT_STAGE_GPU_FACTS_H

#include <stdint.h>

#include "base/error.h"

struct gpu_facts {
    char name[256];
    uint64_t memory;
    int architecture; /* 90 for sm_90 */
};

/* Fails if there is no GPU with that number. */
typedef int gpu_query(int number, struct gpu_facts *, struct error *);
#define GPU_QUERY_NAME "bamsift_query_gpu"

#endif
