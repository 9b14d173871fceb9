#include "base/parts.h"

#include <htslib/hts.h>

#include "base/portable.h"

struct making {
    struct parts *parts;
    size_t n_items, run;
    part_maker *make;
    void *context;
};

static int make_part(void *context, size_t index, struct error *error)
{
    const struct making *job = context;
    size_t first = index * job->run;
    /* A copy, since neighbouring parts share a cache line. */
    kstring_t part = *ks_clear(&job->parts->part[index]);
    int status =
        job->make(job->context, first, MIN_OF(first + job->run, job->n_items), &part, error);
    job->parts->part[index] = part;
    return status;
}

int parts_make(struct parts *parts, struct team *team, size_t n_items, size_t run, part_maker *make,
               void *context, struct error *error)
{
    size_t count = (n_items + run - 1) / run;
    if (hts_resize(kstring_t, count, &parts->capacity, &parts->part, HTS_RESIZE_CLEAR))
        return fail_memory(error);
    parts->count = count;
    struct making job = {parts, n_items, run, make, context};
    return team_try(team, count, make_part, &job, error);
}

size_t parts_size(const struct parts *parts)
{
    size_t size = 0;
    for (size_t i = 0; i < parts->count; i++)
        size += parts->part[i].l;
    return size;
}

void parts_free(struct parts *parts)
{
    for (size_t i = 0; i < parts->capacity; i++)
        ks_free(&parts->part[i]);
    free(parts->part);
}
