#include "census/shared_bases.h"

#include <htslib/khash.h>

struct first_mate {
    int32_t contig;
    uint32_t count;
    const struct interval *intervals;
};

KHASH_MAP_INIT_INT64(mates, struct first_mate) /* NOLINT: htslib's code */

struct waiting_mates {
    khash_t(mates) table;
    bool owns_intervals;
    uint32_t swept_size; /* of the table, when it was last rid of those that nothing can overlap */
    int32_t contig;      /* and `end`: as far as any of them reaches */
    uint32_t end;
};

static uint32_t end_of(const struct first_mate *mate)
{
    return mate->intervals[mate->count - 1].end;
}

static void forget(struct waiting_mates *waiting, khint_t place)
{
    if (waiting->owns_intervals)
        free((void *)kh_value(&waiting->table, place).intervals);
    kh_del(mates, &waiting->table, place);
}

void waiting_mates_free(struct waiting_mates *waiting)
{
    for (khint_t place = 0; waiting && place < kh_end(&waiting->table); place++)
        if (kh_exist(&waiting->table, place))
            forget(waiting, place);
    kh_destroy(mates, (khash_t(mates) *)waiting);
}

static int list_shared(struct shared_list *list, uint32_t record, const struct first_mate *one,
                       const struct first_mate *other)
{
    const struct interval *a = one->intervals, *b = other->intervals;
    if (hts_resize(struct shared_stretch, list->count + one->count + other->count, &list->capacity,
                   &list->items, 0))
        return -1;
    while (a < one->intervals + one->count && b < other->intervals + other->count) {
        struct shared_stretch both = {record, MAX_OF(a->start, b->start), MIN_OF(a->end, b->end)};
        if (both.start < both.end && (a->tag & b->tag & TRACK_COVERAGE))
            list->items[list->count++] = both;
        if (a->end < b->end)
            a++;
        else
            b++;
    }
    return 0;
}

static struct first_mate mate_of(const struct placed_batch *batch, uint32_t index)
{
    const struct placement *record = &batch->placements[index];
    return (struct first_mate){record->contig, record->n_intervals,
                               batch->intervals + record->first_interval};
}

/* A record that finds its mate loses its key. */
static int meet(struct waiting_mates *waiting, struct placed_batch *batch, uint32_t index,
                struct shared_list *list)
{
    khint_t place = kh_get(mates, &waiting->table, batch->mate_keys[index] >> MATE_ROLE_BITS);
    if (place == kh_end(&waiting->table))
        return 0;
    const struct first_mate own = mate_of(batch, index), *first = &kh_value(&waiting->table, place);
    int status = first->contig == own.contig ? list_shared(list, index, first, &own) : 0;
    batch->mate_keys[index] = 0;
    forget(waiting, place);
    return status;
}

/* The table takes over the intervals if it owns them. */
static int wait_for_mate(struct waiting_mates *waiting, uint64_t key, struct first_mate mate)
{
    int absent = -1;
    khint_t place = mate.intervals ? kh_put(mates, &waiting->table, key, &absent) : 0;
    if (absent > 0)
        kh_value(&waiting->table, place) = mate;
    else if (waiting->owns_intervals)
        free((void *)mate.intervals);
    return absent < 0 ? -1 : 0;
}

int meet_mates_in_batch(struct waiting_mates **own, struct placed_batch *batch)
{
    if (!*own && !(*own = calloc(1, sizeof **own)))
        return -1;
    kh_clear(mates, &(*own)->table);
    batch->shared[0].count = batch->shared[1].count = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        const uint64_t *key = &batch->mate_keys[i];
        if (((*key & MATE_SECOND) && meet(*own, batch, i, &batch->shared[0])) ||
            ((*key & MATE_FIRST) && wait_for_mate(*own, *key >> MATE_ROLE_BITS, mate_of(batch, i))))
            return -1;
    }
    return 0;
}

static bool reaches(int32_t contig, uint32_t end, const struct placement *record)
{
    return contig == record->contig && end > (int64_t)record->position;
}

static void forget_passed(struct waiting_mates *left, const struct placement *last)
{
    for (khint_t place = 0; place < kh_end(&left->table); place++) {
        const struct first_mate *mate = &kh_value(&left->table, place);
        if (kh_exist(&left->table, place) && !reaches(mate->contig, end_of(mate), last))
            forget(left, place);
    }
    left->swept_size = kh_size(&left->table);
}

static int leave_waiting(struct waiting_mates *left, uint64_t key, struct first_mate mate)
{
    size_t size = mate.count * sizeof *mate.intervals;
    void *copy = malloc(size);
    left->end = MAX_OF(left->contig == mate.contig ? left->end : 0, end_of(&mate));
    left->contig = mate.contig;
    mate.intervals = copy ? memcpy(copy, mate.intervals, size) : NULL;
    return wait_for_mate(left, key, mate);
}

int meet_mates_left_waiting(struct waiting_mates **made, const struct waiting_mates *own,
                            struct placed_batch *batch)
{
    struct waiting_mates *left = *made = *made ? *made : calloc(1, sizeof *left);
    if (!left || batch->count == 0)
        return left ? 0 : -1;
    left->owns_intervals = true;
    for (uint32_t i = 0;
         i < batch->count && reaches(left->contig, left->end, &batch->placements[i]); i++)
        if ((batch->mate_keys[i] & MATE_SECOND) && meet(left, batch, i, &batch->shared[1]))
            return -1;
    const struct placement *last = &batch->placements[batch->count - 1];
    if (kh_size(&left->table) > 2 * left->swept_size)
        forget_passed(left, last);
    for (khint_t place = 0; place < kh_end(&own->table); place++) {
        const struct first_mate *mate = &kh_value(&own->table, place);
        if (kh_exist(&own->table, place) && reaches(mate->contig, end_of(mate), last) &&
            leave_waiting(left, kh_key(&own->table, place), *mate))
            return -1;
    }
    return 0;
}
