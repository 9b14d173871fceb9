#include "census/sparse.h"

#include <htslib/khash.h>

/* With khash's own, keys that differ only in their high bits, as contigs' do, pile up. */
static khint_t hash_key(uint64_t key)
{
    return (khint_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32);
}

KHASH_INIT(counts, khint64_t, uint64_t, 1, hash_key, kh_int64_hash_equal) /* NOLINT: htslib's */

struct sparse {
    khash_t(counts) table;
    struct count_list sorted;
};

int sparse_add(struct sparse **sparse, uint64_t key, uint64_t count)
{
    int absent = -1;
    if (!*sparse && !(*sparse = calloc(1, sizeof **sparse)))
        return -1;
    khash_t(counts) *table = &(*sparse)->table;
    khint_t place = kh_put(counts, table, key, &absent);
    if (absent < 0)
        return -1;
    kh_value(table, place) = (absent ? 0 : kh_value(table, place)) + count;
    return 0;
}

static int compare_keys(const void *left, const void *right)
{
    const struct keyed_count *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

void count_list_settle(struct count_list *list)
{
    size_t kept = 0;
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_keys);
    for (size_t i = 0; i < list->count; i++) {
        if (kept && list->items[kept - 1].key == list->items[i].key)
            list->items[kept - 1].count += list->items[i].count;
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

int sparse_finish(struct sparse *sparse)
{
    if (!sparse)
        return 0;
    struct count_list *list = &sparse->sorted;
    struct keyed_count item;
    if (!(list->items = malloc(kh_size(&sparse->table) * sizeof item)))
        return -1;
    kh_foreach(&sparse->table, item.key, item.count, list->items[list->count++] = item);
    count_list_settle(list);
    return 0;
}

void sparse_free(struct sparse *sparse)
{
    if (sparse)
        free(sparse->sorted.items);
    kh_destroy(counts, (khash_t(counts) *)sparse);
}

struct count_list sparse_range(const struct sparse *sparse, uint64_t first, uint64_t last)
{
    if (!sparse)
        return (struct count_list){0};
    const struct count_list *all = &sparse->sorted;
    size_t low = 0, count = 0;
    for (size_t high = all->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (all->items[middle].key < first)
            low = middle + 1;
        else
            high = middle;
    }
    while (low + count < all->count && all->items[low + count].key <= last)
        count++;
    return (struct count_list){all->items + low, count};
}
