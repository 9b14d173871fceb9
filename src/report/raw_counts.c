/* A table is a list of numbers in pairs: the distance from the last key, and a count. */
#include "report/raw_counts.h"

#include "census/counter.h"

struct dense_table {
    const char *name;
    void *words;
    size_t size;
};

enum { N_DENSE = 6, N_SPARSE = 4 };

static const char *const sparse_names[N_SPARSE] = {"rare", "gc_reads", "gc_bases", "gc_lengths"};

static void list_dense(const struct census *census, const struct verdict_counts *verdicts,
                       struct dense_table tables[N_DENSE])
{
    const struct depth_totals *depth = depth_totals(census->depth);
    const struct segments *segments = census->segments;
    size_t n_contigs = (size_t)sam_hdr_nref(census->setting.header);
    const struct dense_table listed[N_DENSE] = {
        {"tally", census->totals, census->tally_size},
        {"contigs", census->contigs, (n_contigs + 1) * sizeof *census->contigs},
        {"depths", depth->bins,
         (census->setting.options->depth_bins.count + 2) * sizeof *depth->bins},
        {"levels", depth->levels, (census->work.n_groups + 2) * sizeof *depth->levels},
        {"segments", segments ? segments->totals : NULL,
         segments ? segments->count * sizeof *segments->totals : 0},
        {"verdicts", (void *)verdicts, verdicts ? sizeof *verdicts : 0}};
    memcpy(tables, listed, sizeof listed);
}

static void append_count(json_t *table, uint64_t *last_key, uint64_t key, uint64_t count)
{
    json_array_append_new(table, json_integer((json_int_t)(key - *last_key)));
    json_array_append_new(table, json_integer((json_int_t)count));
    *last_key = key;
}

static json_t *describe_dense(const void *words, size_t size)
{
    json_t *table = json_array();
    for (uint64_t key = 0, last_key = 0; key < size / sizeof key; key++) {
        uint64_t count = load_u64((const uint8_t *)words + key * sizeof key);
        if (count)
            append_count(table, &last_key, key, count);
    }
    return table;
}

static json_t *describe_sparse(const struct sparse *sparse)
{
    struct count_list list = sparse_range(sparse, 0, UINT64_MAX);
    json_t *table = json_array();
    for (uint64_t i = 0, last_key = 0; i < list.count; i++)
        append_count(table, &last_key, list.items[i].key, list.items[i].count);
    return table;
}

json_t *describe_raw_counts(const struct census *census, const struct verdict_counts *verdicts)
{
    const struct sparse *sparse[N_SPARSE] = {census->rare, census->gc_reads, census->gc_bases,
                                             census->gc_lengths};
    struct dense_table dense[N_DENSE];
    json_t *barcodes = json_array();
    for (int i = 0; i < N_BARCODE_TAGS; i++) {
        struct barcode_shape shape = census->work.barcode_shapes[i];
        json_array_append_new(barcodes, json_pack("[iio]", (int)shape.length, shape.separator,
                                                  describe_dense(census->work.barcodes[i],
                                                                 barcode_table_size(shape))));
    }
    json_t *counts =
        json_pack("{soso}", "longest", describe_dense(census->longest, sizeof census->longest),
                  "barcodes", barcodes);
    list_dense(census, verdicts, dense);
    for (int i = 0; i < N_DENSE; i++)
        json_object_set_new(counts, dense[i].name, describe_dense(dense[i].words, dense[i].size));
    for (int i = 0; i < N_SPARSE; i++)
        json_object_set_new(counts, sparse_names[i], describe_sparse(sparse[i]));
    return counts;
}

static uint64_t number_at(const json_t *table, size_t index)
{
    return (uint64_t)json_integer_value(json_array_get(table, index));
}

static bool add_dense(void *words, size_t size, const json_t *table)
{
    for (uint64_t i = 0, key = 0; i < json_array_size(table); i += 2) {
        if ((key += number_at(table, i)) >= size / sizeof key)
            return false;
        uint8_t *word = (uint8_t *)words + key * sizeof key;
        uint64_t sum = load_u64(word) + number_at(table, i + 1);
        memcpy(word, &sum, sizeof sum);
    }
    return json_is_array(table);
}

static int add_sparse(struct sparse **sparse, const json_t *table)
{
    for (uint64_t i = 0, key = 0; i < json_array_size(table); i += 2)
        if (sparse_add(sparse, key += number_at(table, i), number_at(table, i + 1)))
            return -1;
    return 0;
}

static int fail_damaged(struct error *error)
{
    return fail(error, "its counters are damaged");
}

/* In one run the first barcode sets the table's shape. A shard whose own first barcode set another
 * would have counted other reads, so then the table is left out. */
static int add_barcodes(struct census *census, int kind, const json_t *described,
                        struct error *error)
{
    struct barcode_shape shape = {(uint32_t)number_at(described, 0),
                                  (int32_t)number_at(described, 1)},
                         *own = &census->work.barcode_shapes[kind];
    uint64_t **table = &census->work.barcodes[kind];
    if (shape.length > LONGEST_BARCODE || shape.separator >= LONGEST_BARCODE)
        return fail_damaged(error);
    if (shape.length == 0)
        return 0;
    if (own->length == 0 && !(*table = calloc(1, barcode_table_size(*own = shape))))
        return fail_memory(error);
    own->separator = own->separator < 0 ? shape.separator : own->separator;
    if (own->length != shape.length ||
        (shape.separator >= 0 && own->separator != shape.separator)) {
        free(*table);
        *table = NULL;
    }
    return !*table || add_dense(*table, barcode_table_size(shape), json_array_get(described, 2))
               ? 0
               : fail_damaged(error);
}

int add_raw_counts(struct census *census, struct verdict_counts *verdicts, const json_t *counts,
                   struct error *error)
{
    struct sparse **sparse[N_SPARSE] = {&census->rare, &census->gc_reads, &census->gc_bases,
                                        &census->gc_lengths};
    struct dense_table dense[N_DENSE];
    uint64_t longest[N_FRAGMENTS] = {0};
    if (!census->totals && !(census->totals = calloc(1, census->tally_size)))
        return fail_memory(error);
    list_dense(census, verdicts, dense);
    for (int i = 0; i < N_DENSE; i++)
        if (!add_dense(dense[i].words, dense[i].size, json_object_get(counts, dense[i].name)))
            return fail_damaged(error);
    if (!add_dense(longest, sizeof longest, json_object_get(counts, "longest")))
        return fail_damaged(error);
    for (int i = 0; i < N_FRAGMENTS; i++)
        keep_largest(&census->longest[i], longest[i]);
    for (int i = 0; i < N_SPARSE; i++)
        if (add_sparse(sparse[i], json_object_get(counts, sparse_names[i])))
            return fail_memory(error);
    for (int i = 0; i < N_BARCODE_TAGS; i++)
        if (add_barcodes(census, i, json_array_get(json_object_get(counts, "barcodes"), (size_t)i),
                         error))
            return -1;
    return 0;
}
