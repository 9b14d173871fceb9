#include "refusal.cuh"
#include "stage/gpu_facts.h"

extern "C" __attribute__((visibility("default"))) gpu_query bamsift_query_gpu;

int bamsift_query_gpu(int number, gpu_facts *facts, struct error *error)
{
    cudaDeviceProp properties;
    if (const cudaError_t result = cudaGetDeviceProperties(&properties, number)) {
        gpu::describe_refusal(result, error);
        return -1;
    }
    snprintf(facts->name, sizeof facts->name, "%s", properties.name);
    facts->memory = properties.totalGlobalMem;
    facts->architecture = 10 * properties.major + properties.minor;
    return 0;
}
