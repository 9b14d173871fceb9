#include "base/copies.h"

#include <stdlib.h>

#include "base/portable.h"

enum { LONGEST_JOINED = 64 << 10, BYTES_A_TASK = 512 << 10 };

int copies_add(struct copies *copies, uint8_t *to, const uint8_t *from, size_t size)
{
    struct copy *last = copies->count ? &copies->list[copies->count - 1] : NULL;
    if (last && last->from + last->size == from && last->size < LONGEST_JOINED) {
        last->size += size;
        return 0;
    }
    if (!copies->list || copies->count == copies->capacity) {
        struct copy *list = reallocarray(copies->list, 2 * copies->count + 1, sizeof *list);
        if (!list)
            return -1;
        *copies = (struct copies){list, copies->count, 2 * copies->count + 1};
    }
    copies->list[copies->count++] = (struct copy){from, to, size};
    return 0;
}

struct copying {
    const struct copies *copies;
    size_t n_tasks;
};

static void copy_share(void *context, size_t task)
{
    const struct copying *job = context;
    const struct copy *list = job->copies->list;
    size_t count = job->copies->count, end = count * (task + 1) / job->n_tasks;
    for (size_t i = count * task / job->n_tasks; i < end; i++)
        memcpy(list[i].to, list[i].from, list[i].size);
}

void copies_make(struct copies *copies, struct team *team)
{
    if (copies->count == 0)
        return;
    const struct copy *last = &copies->list[copies->count - 1];
    size_t size = (size_t)(last->to + last->size - copies->list->to);
    struct copying job = {copies, MAX_OF(size / BYTES_A_TASK, 1)};
    team_for(team, job.n_tasks, copy_share, &job);
    copies->count = 0;
}
