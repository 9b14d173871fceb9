#include "report/libraries.h"

#include <htslib/khash_str2int.h>
#include <math.h>

#include "report/metrics.h"

/* Returns the library's number, or -1 for want of memory. */
static int number_library(struct libraries *libraries, void *numbers, const char *name)
{
    int number;
    if (khash_str2int_get(numbers, name, &number) == 0)
        return number;
    char *copy = libraries->names[libraries->count] = strdup(name);
    number = (int)libraries->count++;
    return copy && khash_str2int_set(numbers, copy, number) >= 0 ? number : -1;
}

int libraries_read(struct libraries *libraries, sam_hdr_t *header, struct error *error)
{
    int n_groups = sam_hdr_count_lines(header, "RG");
    if (n_groups < 0 || n_groups >= MOST_LIBRARIES)
        return fail(error, "--mark-duplicates needs a valid header with under %d read groups",
                    MOST_LIBRARIES);
    size_t most = (size_t)n_groups + 1;
    *libraries = (struct libraries){.count = 1,
                                    .n_groups = (uint32_t)n_groups,
                                    .names = calloc(most, sizeof(char *)),
                                    .counts = calloc(most, sizeof(struct library_counts)),
                                    .of_group = calloc(most, sizeof(uint32_t))};
    char **ids = calloc(most, sizeof *ids);
    void *numbers = khash_str2int_init();
    kstring_t name = KS_INITIALIZE;
    bool failed =
        !libraries->names || !libraries->counts || !libraries->of_group || !ids || !numbers;
    for (int i = 0; i < n_groups && !failed; i++) {
        bool named = sam_hdr_find_tag_pos(header, "RG", i, "LB", &name) == 0;
        int number = named ? number_library(libraries, numbers, ks_c_str(&name)) : 0;
        ids[i] = (char *)sam_hdr_line_name(header, "RG", i);
        libraries->of_group[i + 1] = (uint32_t)number;
        failed = number < 0;
    }
    failed = failed || name_set_build(&libraries->groups, ids, (size_t)n_groups);
    ks_free(&name);
    khash_str2int_destroy(numbers);
    free(ids);
    return failed ? fail_memory(error) : 0;
}

void libraries_free(struct libraries *libraries)
{
    for (uint32_t i = 0; libraries->names && i < libraries->count; i++)
        free(libraries->names[i]);
    free(libraries->names);
    free(libraries->counts);
    free(libraries->of_group);
    free((void *)libraries->groups.words);
}

/* Lander and Waterman: drawing n pairs from x molecules shows x (1 - exp(-n / x)) different ones.
 * Optical duplicates were not drawn. 0 if there are no other duplicates to estimate from. */
static uint64_t estimate_size(const struct library_counts *counts)
{
    if (counts->duplicate_pairs <= counts->optical_pairs)
        return 0;
    double drawn = (double)(counts->pairs - counts->optical_pairs);
    double different = (double)(counts->pairs - counts->duplicate_pairs);
    double low = different, high = drawn * drawn;
    for (int i = 0; i < 128; i++) {
        double middle = (low + high) / 2;
        *(-middle * expm1(-drawn / middle) < different ? &low : &high) = middle;
    }
    return (uint64_t)high;
}

void add_library_metrics(json_t *metrics, const struct library_counts *counts, uint32_t count)
{
    struct library_counts all = {0};
    uint64_t size = 0;
    bool size_known = true;
    for (uint32_t i = 0; i < count; i++) {
        add_counters(&all, &counts[i], sizeof all);
        size += estimate_size(&counts[i]);
        size_known &= counts[i].pairs == 0 || estimate_size(&counts[i]) > 0;
    }
    put_count(metrics, "examined_pairs", all.pairs);
    put_count(metrics, "examined_singles", all.singles);
    put_count(metrics, "duplicate_pairs", all.duplicate_pairs);
    put_count(metrics, "duplicate_singles", all.duplicate_singles);
    put_count(metrics, "optical_duplicate_pairs", all.optical_pairs);
    put_ratio(metrics, "examined_duplicate_rate", 2 * all.duplicate_pairs + all.duplicate_singles,
              2 * all.pairs + all.singles);
    json_object_set_new(metrics, "estimated_library_size",
                        size_known && size ? json_integer((json_int_t)size) : json_null());
}
