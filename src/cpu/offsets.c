/* The tallies behind the best mutant on the CPU, for one instruction set. */
#include "cpu/align.h"

/* Words of a plane in one thread's task. */
enum { PLANE_TASK = 16 * OFFSET_WORDS };

static void make_some_planes(void *context, size_t task)
{
    const struct slide *slide = context;
    uint32_t end = MIN_OF((uint32_t)(task + 1) * PLANE_TASK, slide_plane_words(slide));
    for (uint32_t first = (uint32_t)task * PLANE_TASK; first < end; first += WORD_LANES)
        make_planes(slide, first);
}

static void tally_some(void *context, size_t task)
{
    const struct slide *slide = context;
    uint32_t end = MIN_OF((uint32_t)(task + 1) * OFFSET_WORDS, (slide_offsets(slide) + 31) / 32);
    for (uint32_t first = (uint32_t)task * OFFSET_WORDS; first < end; first += WORD_LANES)
        tally_offsets(slide, first);
}

void THIS_VARIANT(cpu_tally_slides)(struct queue *queue, const struct slide *slides, uint32_t count)
{
    for (uint32_t i = 0; i < count && !queue->out_of_memory; i++) {
        void *slide = (void *)&slides[i];
        team_for(queue->team, round_up(slide_plane_words(slide), PLANE_TASK) / PLANE_TASK,
                 make_some_planes, slide);
        team_for(queue->team, slide_offset_words(slide) / OFFSET_WORDS, tally_some, slide);
    }
}
