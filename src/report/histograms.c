#include "report/histograms.h"

static json_t *new_histogram(json_t *histograms, const char *name)
{
    json_object_set_new(histograms, name, json_array());
    return json_object_get(histograms, name);
}

static void append_bin(json_t *histogram, uint64_t start, uint64_t count)
{
    if (count)
        json_array_append_new(histogram, json_pack("[II]", (json_int_t)start, (json_int_t)count));
}

static void add_scaled(json_t *histograms, const char *name, struct scale scale,
                       const uint64_t *counts, uint32_t n_bins)
{
    json_t *histogram = new_histogram(histograms, name);
    for (uint32_t bin = 0; bin < n_bins; bin++)
        append_bin(histogram, scale_bin_start(scale, bin), counts[bin]);
}

static void add_identities(json_t *histograms, const char *name, const uint64_t *counts)
{
    json_t *histogram = new_histogram(histograms, name);
    for (uint32_t bin = 0; bin < IDENTITY_BINS; bin++)
        if (counts[bin])
            json_array_append_new(
                histogram, json_pack("[fI]", identity_bin_start(bin), (json_int_t)counts[bin]));
}

void add_histograms(json_t *histograms, const struct measured *measured)
{
    static const char *const names[N_PER_READ] = {
        [PER_READ_ERRORS] = "errors",           [PER_READ_MISMATCHES] = "mismatches",
        [PER_READ_INSERTED] = "inserted_bases", [PER_READ_DELETED] = "deleted_bases",
        [PER_READ_CLIPPED] = "clipped_bases",   [PER_READ_GAIN] = "gain"};
    const struct group_tally *t = measured->tally;
    uint64_t lengths[INSERT_BINS] = {0};
    for (size_t i = 0; i < measured->lengths.count; i++)
        lengths[scale_bin(insert_scale(), (uint32_t)measured->lengths.items[i].key)] +=
            measured->lengths.items[i].count;
    lengths[0] *= measured->knows_empty_reads;
    add_scaled(histograms, "length", insert_scale(), lengths, INSERT_BINS);
    add_scaled(histograms, "insert_size", insert_scale(), t->inserts, INSERT_BINS);
    for (int i = 0; i < N_PER_READ; i++)
        add_scaled(histograms, names[i], count_scale(), t->per_read[i], COUNT_BINS);
    add_identities(histograms, "identity", t->identities);
    add_identities(histograms, "gap_compressed_identity", t->gap_compressed_identities);
}

void add_overall_histograms(json_t *histograms, const struct census *census)
{
    const struct stats_tally *stats = census->work.stats;
    const struct depth_bins shape = census->setting.options->depth_bins;
    json_t *histogram = new_histogram(histograms, "mapq");
    for (size_t mapq = 0; mapq < UINT8_MAX; mapq++)
        append_bin(histogram, mapq, stats->mapqs[mapq]);

    uint64_t percents[101] = {0};
    for (int bin = 0; bin < GC_BINS; bin++)
        for (int fragment = 0; fragment < N_FRAGMENTS; fragment++)
            percents[(bin + 1) / 2] += stats->gc_starts[fragment][bin];
    add_scaled(histograms, "gc_percent", insert_scale(), percents, COUNT_OF(percents));

    histogram = new_histogram(histograms, "depth");
    for (uint32_t bin = 1; bin <= shape.count + 1 && depth_is_known(census); bin++)
        append_bin(histogram, shape.min + (bin - 1) * shape.step,
                   depth_totals(census->depth)->bins[bin]);
}

static json_t *describe_fragment(const struct census *census, uint32_t fragment)
{
    static const char *const letters[] = {"a", "c", "g", "t", "n"};
    const struct stats_tally *stats = census->work.stats;
    json_t *rows = json_array();
    for (uint32_t cycle = 0; cycle < DENSE_CYCLES; cycle++) {
        uint64_t bases = 0, sum = 0;
        for (uint32_t quality = 0; quality < N_QUALITIES; quality++) {
            bases += stats->cycles[quality_row(fragment, quality)][cycle];
            sum += quality < UINT8_MAX
                       ? quality * stats->cycles[quality_row(fragment, quality)][cycle]
                       : 0;
        }
        if (bases == 0)
            break;
        json_t *row = json_object();
        put_count(row, "cycle", cycle + 1);
        put_count(row, "bases", bases);
        put_ratio(row, "mean_quality", sum,
                  bases - stats->cycles[quality_row(fragment, UINT8_MAX)][cycle]);
        for (uint32_t i = 0; i <= LETTER_N; i++)
            put_ratio(row, letters[i],
                      stats->cycles[letter_row(fragment, false, i)][cycle] +
                          stats->cycles[letter_row(fragment, true, i < LETTER_N ? LETTER_T - i : i)]
                                       [cycle],
                      bases);
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *describe_cycles(const struct census *census)
{
    return json_pack("{soso}", "first", describe_fragment(census, FIRST_FRAGMENT), "last",
                     describe_fragment(census, LAST_FRAGMENT));
}
