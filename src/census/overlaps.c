/* stats -p: where mates overlap, the second to come adds no depth. */
#include <htslib/khash.h>

#include "census/counter.h"

/* A read whose mate may still come. Its name follows its intervals. */
struct waiting {
    uint32_t fragment, count;
    struct interval intervals[];
};

KHASH_MAP_INIT_STR(mates, struct waiting *) /* NOLINT: htslib's code */

enum { FEWEST_TO_PURGE = 10000 };

struct overlaps {
    khash_t(mates) mates;
    struct order_watch order;
    size_t purge_at;
    uint64_t removed;
};

struct overlaps *overlaps_new(void)
{
    return calloc(1, sizeof(struct overlaps));
}

static void forget(struct overlaps *overlaps, khint_t place)
{
    free(kh_value(&overlaps->mates, place));
    kh_del(mates, &overlaps->mates, place);
}

static void forget_before(struct overlaps *overlaps, int64_t position)
{
    khash_t(mates) *mates = &overlaps->mates;
    for (khint_t i = kh_begin(mates); kh_size(mates) && i != kh_end(mates); i++)
        if (kh_exist(mates, i) &&
            kh_value(mates, i)->intervals[kh_value(mates, i)->count - 1].end < position)
            forget(overlaps, i);
    overlaps->purge_at = 2 * (size_t)kh_size(mates) + FEWEST_TO_PURGE;
}

void overlaps_free(struct overlaps *overlaps)
{
    if (overlaps)
        forget_before(overlaps, INT64_MAX);
    kh_destroy(mates, (khash_t(mates) *)overlaps);
}

uint64_t overlaps_removed(const struct overlaps *overlaps)
{
    return overlaps->removed;
}

/* Adds to what `earlier`, which may be NULL, holds for the same fragment. */
static int remember(struct overlaps *overlaps, const char *name, uint32_t fragment,
                    const struct waiting *earlier, const struct interval *intervals, uint32_t count)
{
    uint32_t before = earlier ? earlier->count : 0;
    struct waiting *read =
        malloc(sizeof *read + (before + count) * sizeof *intervals + strlen(name) + 1);
    if (!read)
        return -1;
    *read = (struct waiting){fragment, before + count};
    if (earlier) {
        memcpy(read->intervals, earlier->intervals, before * sizeof *intervals);
        forget(overlaps, kh_get(mates, &overlaps->mates, name));
    }
    char *key = memcpy(mempcpy(read->intervals + before, intervals, count * sizeof *intervals),
                       name, strlen(name) + 1);
    int absent;
    khint_t place = kh_put(mates, &overlaps->mates, key, &absent);
    if (absent < 0)
        free(read);
    else
        kh_value(&overlaps->mates, place) = read;
    return absent < 0 ? -1 : 0;
}

static int keep_interval(kstring_t *out, struct interval interval)
{
    return interval.start < interval.end && kputsn_(&interval, sizeof interval, out) < 0 ? -1 : 0;
}

/* `mate` may be NULL. */
static int keep_uncovered(struct overlaps *overlaps, const struct waiting *mate,
                          struct interval own, kstring_t *out)
{
    for (uint32_t i = 0;
         mate && i < mate->count && own.start < own.end && mate->intervals[i].start < own.end;
         i++) {
        struct interval other = mate->intervals[i];
        if (other.end <= own.start)
            continue;
        if (keep_interval(out, (struct interval){own.start, other.start, own.tag}))
            return -1;
        overlaps->removed += MIN_OF(own.end, other.end) - MAX_OF(own.start, other.start);
        own.start = other.end;
    }
    return keep_interval(out, own);
}

static bool may_overlap(const struct record *r)
{
    return (r->flag & (BAM_FPAIRED | BAM_FMUNMAP)) == BAM_FPAIRED &&
           record_fragment(r) != OTHER_FRAGMENT &&
           record_insert_length(r) < 2 * (uint64_t)r->length;
}

static int take_record(struct overlaps *overlaps, const struct record *r,
                       const struct interval *intervals, uint32_t count, kstring_t *out)
{
    const struct waiting *mate = NULL;
    khint_t place = 0;
    bool new_contig = r->contig != overlaps->order.contig;
    if (new_contig || kh_size(&overlaps->mates) > overlaps->purge_at)
        forget_before(overlaps, new_contig ? INT64_MAX : r->position);
    watch_order(&overlaps->order, r->contig, r->position);
    if (may_overlap(r) && !overlaps->order.broken) {
        char name[UINT8_MAX + 1] = "";
        memcpy(name, r->name, r->name_size);
        place = kh_get(mates, &overlaps->mates, name);
        const struct waiting *earlier =
            place == kh_end(&overlaps->mates) ? NULL : kh_value(&overlaps->mates, place);
        if (earlier && earlier->fragment != record_fragment(r))
            mate = earlier;
        else if (count && remember(overlaps, name, record_fragment(r), earlier, intervals, count))
            return -1;
    }
    for (uint32_t i = 0; i < count; i++)
        if (keep_uncovered(overlaps, mate, intervals[i], out))
            return -1;
    if (mate)
        forget(overlaps, place);
    return 0;
}

int remove_overlaps(struct counter *counter, struct error *error)
{
    struct placed_batch *placed = &counter->placed;
    kstring_t *out = ks_clear(&counter->unoverlapped);
    for (uint32_t i = 0; i < placed->count; i++) {
        struct placement *placement = &placed->placements[i];
        if (!(placement->uses & USE_STATS_ALIGNMENT))
            continue;
        struct record r = batch_record(&counter->fetched, i);
        size_t first = out->l / sizeof(struct interval);
        if (take_record(counter->census->overlaps, &r,
                        placed->intervals + placement->first_interval, placement->n_intervals, out))
            return fail_memory(error);
        placement->first_interval = (uint32_t)first;
        placement->n_intervals = (uint32_t)(out->l / sizeof(struct interval) - first);
    }
    placed->intervals = (const struct interval *)out->s;
    placed->n_intervals = out->l / sizeof(struct interval);
    return 0;
}
