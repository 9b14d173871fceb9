/* A header may say that mates are adjacent when they are not, as samtools merge and cat leave it.
 * Each would be judged without the other, so two orphans that are each other's mates stop the run.
 */
#include <htslib/khash.h>

#include "engine/store.h"

KHASH_SET_INIT_INT64(keys) /* NOLINT: htslib's code */

/* The first so many are enough to tell. */
enum { MOST_REMEMBERED = 1 << 19 };

struct orphans {
    khash_t(keys) keys;
};

static int meet_orphan(struct engine *engine, const struct record *r, const char *input,
                       struct error *error)
{
    uint64_t key = hash_name(r->name, record_name_length(r)) << 1 | !!(r->flag & BAM_FREAD1);
    int absent = 0;
    if (!engine->orphans && !(engine->orphans = calloc(1, sizeof *engine->orphans)))
        return fail_memory(error);
    khash_t(keys) *keys = &engine->orphans->keys;
    if (kh_get(keys, keys, key ^ 1) != kh_end(keys))
        return fail(error,
                    "%s: the mates named %.*s are not adjacent, although %s says that they are; "
                    "run it through bamsift sort first",
                    input, (int)record_name_length(r), (const char *)r->name,
                    engine->plan->grouped ? "--grouped" : "its @HD line");
    if (kh_size(keys) < MOST_REMEMBERED)
        kh_put(keys, keys, key, &absent);
    return absent < 0 ? fail_memory(error) : 0;
}

int check_orphans(struct slot *slot, struct error *error)
{
    struct device *device = &slot->device;
    struct work fetched = slot->work;
    uint32_t first = 0, count = fetched.batch.count;
    fetched.joining.marks = buffer_fetch(device, &slot->marks, marks_size(count));
    if (device_wait(device, error))
        return -1;
    while (first < count && mark_of(&fetched, first) != MATE_ABSENT)
        first++;
    if (first == count)
        return 0;
    struct batch batch = fetch_input(slot);
    int status = device_wait(device, error);
    pthread_mutex_lock(&slot->engine->lock);
    for (uint32_t i = first; i < count && status == 0; i++) {
        struct record r = batch_record(&batch, i);
        if (mark_of(&fetched, i) == MATE_ABSENT && record_is_primary(&r))
            status = meet_orphan(slot->engine, &r, source_name(slot->engine->source), error);
    }
    pthread_mutex_unlock(&slot->engine->lock);
    return status;
}

void free_orphans(struct orphans *orphans)
{
    kh_destroy(keys, (khash_t(keys) *)orphans);
}
