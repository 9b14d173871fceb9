/* Why a GPU cannot be used. */
#ifndef BAMSIFT_CUDA_REFUSAL_CUH
#define BAMSIFT_CUDA_REFUSAL_CUH

#include "base/error.h"

namespace gpu
{

inline void describe_refusal(cudaError_t result, struct error *error)
{
    /* CUDA calls a driver that is not there too old. */
    int version = 0;
    const bool absent = result == cudaErrorInsufficientDriver &&
                        cudaDriverGetVersion(&version) == cudaSuccess && version == 0;
    describe_error(error, "%s", absent ? "no NVIDIA driver was found" : cudaGetErrorString(result));
    /* It would be taken for the failure of this thread's next kernel. */
    cudaGetLastError();
}

} // namespace gpu

#endif
