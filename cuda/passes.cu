/* A kernel for each pass, from the logic that the CPU shares. */
#include "queue.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t PASS_THREADS = 128;

#define DEFINE_KERNEL(function, lanes, call)                                 \
    __global__ void __launch_bounds__(PASS_THREADS)                          \
        function##_kernel(const __grid_constant__ work work, uint32_t count) \
    {                                                                        \
        const uint64_t item = thread_number() / (lanes);                     \
        if (item < count)                                                    \
            (call);                                                          \
    }
#define SOLO_KERNEL(function) DEFINE_KERNEL(function, 1, function(&work, item))
#define SPLIT_KERNEL(function, lanes) \
    DEFINE_KERNEL(function, lanes, function(&work, item, threadIdx.x % (lanes), lanes))
FOR_EACH_PASS(SOLO_KERNEL, SPLIT_KERNEL)

#define SOLO_ENTRY(function) {function##_kernel, 1},
#define SPLIT_ENTRY(function, lanes) {function##_kernel, lanes},
const struct {
    void (*kernel)(work, uint32_t);
    uint64_t lanes;
} passes[] = {FOR_EACH_PASS(SOLO_ENTRY, SPLIT_ENTRY)};

} // namespace

void run(queue *q, pass which, const work *work, uint32_t count)
{
    launch(q, passes[which].kernel, blocks_for(count * passes[which].lanes, PASS_THREADS),
           PASS_THREADS, *work, count);
}

} // namespace gpu
