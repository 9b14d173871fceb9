/* The CUDA module, which is loaded only when a GPU is wanted. */
#ifndef BAMSIFT_ENGINE_MODULE_H
#define BAMSIFT_ENGINE_MODULE_H

#include "stage/backend.h"
#include "stage/gpu_facts.h"

/* These call the module's own. */
gpu_opener start_gpu;
gpu_query query_gpu;

#endif
