/* The tallies behind the best mutant: a thread to 32 offsets. */
#include "align/offsets.h"
#include "queue.cuh"

namespace gpu
{
namespace
{

/* A grid has a slide in x, and its words in y. */
SHARED uint32_t own_word()
{
    return blockIdx.y * OFFSET_WORDS + threadIdx.x;
}

__global__ void __launch_bounds__(OFFSET_WORDS) planes_kernel(const slide *slides)
{
    if (own_word() < slide_plane_words(&slides[blockIdx.x]))
        make_planes(&slides[blockIdx.x], own_word());
}

__global__ void __launch_bounds__(OFFSET_WORDS) tally_kernel(const slide *slides)
{
    if (32 * own_word() < slide_offsets(&slides[blockIdx.x]))
        tally_offsets(&slides[blockIdx.x], own_word());
}

} // namespace

void tally_slides(queue *q, const slide *slides, uint32_t count)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < count; i++)
        longest = max(longest, slides[i].a_length);
    slide *sent = (slide *)reserve(q, q->scratch, count * sizeof *slides);
    copy(q, sent, slides, count * sizeof *slides);
    /* The planes round up both the offsets and B. */
    const dim3 blocks(count, blocks_for(longest, 32 * OFFSET_WORDS) + 2);
    launch(q, planes_kernel, blocks, OFFSET_WORDS, sent);
    launch(q, tally_kernel, blocks, OFFSET_WORDS, sent);
}

} // namespace gpu
