/* Finding records in inflated bytes. Every segment of the stream is walked at once from a guess at
 * its first record; the host keeps a guess only where the walk before lands on it. */
#include "queue.cuh"
#include "stage/guess.h"

namespace gpu
{
namespace
{

constexpr uint32_t SEGMENT_SIZE = 32 << 10, NO_START = UINT32_MAX, GUESS_THREADS = 128;

struct segment {
    uint32_t start;  /* of its first record */
    uint32_t number; /* of that record in the batch */
    walk_end end;
};

__host__ __device__ uint32_t segment_limit(const stream &s, uint32_t index)
{
    return (uint32_t)MIN_OF((uint64_t)(index + 1) * SEGMENT_SIZE, s.size);
}

__device__ walk_end walk_segment(const stream &s, uint32_t index, uint32_t from, uint32_t *offsets)
{
    return walk_records(s.bytes, s.size, from, segment_limit(s, index), offsets);
}

/* A warp to a segment. */
__global__ void guess_kernel(stream s, segment *segments, uint32_t count)
{
    const uint32_t index = thread_number() / WARP, lane = threadIdx.x % WARP;
    if (index >= count)
        return;
    segment guess = {NO_START, 0, {0, 0}};
    const uint32_t limit = segment_limit(s, index);
    for (uint32_t at = index * SEGMENT_SIZE; at < limit && guess.start == NO_START; at += WARP)
        if (const uint32_t found =
                __ballot_sync(WHOLE_WARP, at + lane < limit && begins_two_records(&s, at + lane)))
            guess.start = at + trailing_zeros(found);
    if (lane > 0)
        return;
    if (guess.start != NO_START)
        guess.end = walk_segment(s, index, guess.start, nullptr);
    segments[index] = guess;
}

__global__ void correct_kernel(stream s, segment *segments, uint32_t index, uint32_t start)
{
    segments[index] = {start, 0, walk_segment(s, index, start, nullptr)};
}

__global__ void offsets_kernel(stream s, const segment *segments, uint32_t count, uint32_t *offsets)
{
    const uint32_t index = thread_number();
    if (index < count && segments[index].start != NO_START)
        walk_segment(s, index, segments[index].start, offsets + segments[index].number);
}

} // namespace

void prepare_split(queue *q, const stream *s)
{
    const uint32_t count = blocks_for(s->size, SEGMENT_SIZE);
    const size_t size = count * sizeof(segment);
    if (count == 0)
        return;
    segment *segments = (segment *)reserve(q, q->segments, size);
    launch(q, guess_kernel, blocks_for(count * WARP, GUESS_THREADS), GUESS_THREADS, *s, segments,
           count);
    copy(q, reserve_staging(q, q->host_segments, size), segments, size);
}

walk_end split(queue *q, const stream *s, uint32_t from, uint32_t *offsets)
{
    const uint32_t count = blocks_for(s->size, SEGMENT_SIZE);
    segment *const segments = (segment *)q->segments.memory;
    segment *const known = (segment *)q->host_segments.memory;
    walk_end end = {from, 0};
    for (uint32_t i = 0; i < count && !q->failure; i++) {
        /* A long record passes over the segment, or the walk has stopped before it. */
        if (end.offset / SEGMENT_SIZE != i) {
            known[i].start = NO_START;
            continue;
        }
        if (known[i].start != end.offset) {
            launch(q, correct_kernel, 1, 1, *s, segments, i, end.offset);
            copy(q, known + i, segments + i, sizeof(segment));
            note(q, cudaStreamSynchronize(q->stream));
        }
        known[i].number = end.n_records;
        end = {known[i].end.offset, end.n_records + known[i].end.n_records};
    }
    if (count)
        copy(q, segments, known, count * sizeof(segment));
    launch(q, offsets_kernel, blocks_for(count, WARP), WARP, *s, segments, count, offsets);
    return q->failure ? walk_end{0, 0} : end;
}

} // namespace gpu
