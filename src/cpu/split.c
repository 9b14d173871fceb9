/* Finding records in inflated bytes. The walk is made from a guess while the bytes are still in
 * this core's cache: left to the step that batches take in turn, it would miss the cache at every
 * record and hold up all the other threads. */
#include "cpu/queue.h"
#include "stage/guess.h"

/* Records longer than this are few enough to be walked in turn. */
enum { FURTHEST_GUESS = 4096, NO_GUESS = FURTHEST_GUESS };

void cpu_prepare_split(struct queue *queue, const struct stream *stream)
{
    uint32_t *offsets = queue_scratch(queue, (stream->size / AT_NAME + 1) * sizeof *offsets);
    queue->guessed_start = NO_GUESS;
    for (uint32_t at = 0; offsets && at < MIN_OF(stream->size, FURTHEST_GUESS); at++) {
        if (begins_two_records(stream, at)) {
            queue->guessed_start = at;
            queue->guessed_end =
                walk_records(stream->bytes, stream->size, at, stream->size, offsets);
            return;
        }
    }
}

struct walk_end cpu_split(struct queue *queue, const struct stream *stream, uint32_t from,
                          uint32_t *offsets)
{
    if (queue->out_of_memory || from != queue->guessed_start || from == NO_GUESS)
        return walk_records(stream->bytes, stream->size, from, stream->size,
                            queue->out_of_memory ? NULL : offsets);
    memcpy(offsets, queue->scratch, queue->guessed_end.n_records * sizeof *offsets);
    return queue->guessed_end;
}
