#include "report/findings.h"

int append_counts(struct count_list *list, const uint64_t *dense, size_t n_dense,
                  struct count_list rare, uint32_t label)
{
    struct keyed_count *items =
        reallocarray(list->items, list->count + n_dense + rare.count, sizeof *items);
    if (!items)
        return -1;
    list->items = items;
    for (uint64_t value = 0; value < n_dense; value++)
        if (dense[value])
            items[list->count++] = (struct keyed_count){value << LABEL_BITS | label, dense[value]};
    for (size_t i = 0; i < rare.count; i++)
        items[list->count++] = (struct keyed_count){
            (rare.items[i].key & UINT32_MAX) << LABEL_BITS | label, rare.items[i].count};
    return 0;
}

struct count_list rare_counts(const struct census *census, enum rare_kind kind,
                              uint32_t first_table, uint32_t last_table)
{
    return sparse_range(census->rare, rare_key(kind, first_table, 0),
                        rare_key(kind, last_table, UINT32_MAX));
}

bool depth_is_known(const struct census *census)
{
    const struct depth_totals *totals = census->depth ? depth_totals(census->depth) : NULL;
    return totals && totals->sorted && totals->contigs_unbroken;
}
