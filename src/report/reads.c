#include "report/reads.h"

#include "report/description.h"

void add_read_metrics(json_t *metrics, const struct census *census)
{
    uint64_t bases = 0, unknown = 0, reads = 0, with_adapter = 0;
    for (uint32_t row = ROW_LETTERS; census && row < ROW_MISMATCHES; row++) {
        for (uint32_t cycle = 0; cycle <= DENSE_CYCLES; cycle++) {
            uint64_t count = census->work.stats->cycles[row][cycle];
            bases += count;
            unknown += (row - ROW_LETTERS) % N_LETTERS == LETTER_N ? count : 0;
        }
    }
    for (int i = 0; census && census->work.read_tallies && i < OTHER_FRAGMENT; i++) {
        reads += census->work.read_tallies[i].reads;
        with_adapter += census->work.read_tallies[i].with_adapter;
    }
    put_count(metrics, "n_bases", unknown);
    put_ratio(metrics, "n_fraction", unknown, bases);
    put_ratio(metrics, "adapter_fraction", with_adapter, reads);
}

static void append_late_rows(json_t *rows, const struct read_tally *tally)
{
    static const char *const letters[] = {"a", "c", "g", "t", "n"};
    for (uint32_t i = 0; i < LATE_BINS && tally->late[i].bases; i++) {
        const struct late_cycles *bin = &tally->late[i];
        json_t *row = json_object();
        put_count(row, "cycle", cycle_bin_start(DENSE_CYCLES + i) + 1);
        put_count(row, "last_cycle", cycle_bin_start(DENSE_CYCLES + i + 1));
        put_count(row, "bases", bin->bases);
        put_ratio(row, "mean_quality", bin->quality_sum, bin->bases);
        for (uint32_t letter = 0; letter <= LETTER_N; letter++)
            put_ratio(row, letters[letter], bin->letters[letter], bin->bases);
        json_array_append_new(rows, row);
    }
}

/* A read counts from the cycle where an adapter begins. */
static json_t *describe_adapters(const struct read_tally *tally, size_t n_rows)
{
#define ADAPTER_NAME(name, bases) name,
    static const char *const names[N_ADAPTERS] = {FOR_EACH_ADAPTER(ADAPTER_NAME)};
    json_t *adapters = json_object();
    for (int adapter = 0; adapter < N_ADAPTERS; adapter++) {
        json_t *shares = json_array();
        uint64_t so_far = 0;
        for (size_t bin = 0; bin < n_rows; bin++) {
            so_far += tally->adapter_starts[adapter][bin];
            json_array_append_new(shares, json_real((double)so_far / (double)tally->reads));
        }
        json_object_set_new(adapters, names[adapter], shares);
    }
    return adapters;
}

json_t *describe_late_cycles_and_adapters(json_t *cycles, const struct census *census)
{
    static const char *const fragments[] = {[FIRST_FRAGMENT] = "first", [LAST_FRAGMENT] = "last"};
    json_t *adapters = json_object();
    for (size_t i = 0; i < COUNT_OF(fragments); i++) {
        const struct read_tally *tally = &census->work.read_tallies[i];
        json_t *rows = json_object_get(cycles, fragments[i]);
        append_late_rows(rows, tally);
        json_object_set_new(adapters, fragments[i],
                            describe_adapters(tally, json_array_size(rows)));
    }
    return adapters;
}

json_t *describe_screen(json_t *metrics, const struct screen_counts *counts)
{
    const uint32_t n_sequences = counts->screen->index.n_sequences;
    struct count_list list = {calloc(n_sequences + 1, sizeof *list.items), 0};
    uint64_t total = 0;
    if (!list.items)
        return NULL;
    for (uint32_t i = 0; i < n_sequences; total += counts->hits[i++])
        if (counts->hits[i])
            list.items[list.count++] =
                (struct keyed_count){~counts->hits[i] << SEQUENCE_BITS | i, counts->hits[i]};
    count_list_settle(&list);
    json_t *rows = json_array();
    for (const struct keyed_count *item = list.items; item < list.items + list.count; item++) {
        json_t *row = json_pack("{so}", "name",
                                json_text(counts->screen->names[item->key % (1 << SEQUENCE_BITS)]));
        put_count(row, "reads", item->count);
        json_array_append_new(rows, row);
    }
    free(list.items);
    put_count(metrics, "screened_reads", counts->screened);
    put_count(metrics, "unscreened_reads", counts->unscreened);
    put_count(metrics, "screen_hits", total);
    put_ratio(metrics, "screen_hit_fraction", total, counts->screened);
    return rows;
}
