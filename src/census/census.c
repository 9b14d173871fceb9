/* Setting a census up, and adding up its counters. */
#include <math.h>

#include "census/counter.h"
#include "io/htslib.h"

static void *take_words(uint64_t *block, size_t *size, size_t wanted)
{
    *size += wanted;
    return block && wanted ? (uint8_t *)block + *size - wanted : NULL;
}

size_t lay_out_tally(struct census_work *work, uint32_t wanted, uint64_t *block)
{
    size_t size = 0;
    work->classes = take_words(block, &size, wanted & COUNT_FLAGS ? N_CLASSES * sizeof *block : 0);
    work->stats = take_words(block, &size, wanted & COUNT_STATS ? sizeof *work->stats : 0);
    work->metrics = take_words(
        block, &size, wanted & COUNT_METRICS ? (work->n_groups + 1) * sizeof *work->metrics : 0);
    work->read_tallies = take_words(
        block, &size, wanted & COUNT_READS ? N_FRAGMENTS * sizeof *work->read_tallies : 0);
    return size;
}

static bool group_is_named(sam_hdr_t *header, int index, const char *name)
{
    kstring_t sample = KS_INITIALIZE;
    bool named = strcmp(sam_hdr_line_name(header, "RG", index), name) == 0 ||
                 (sam_hdr_find_tag_pos(header, "RG", index, "SM", &sample) == 0 &&
                  strcmp(ks_c_str(&sample), name) == 0);
    ks_free(&sample);
    return named;
}

static int list_groups(struct census *census, struct error *error)
{
    const char *only = census->setting.options->only_group;
    sam_hdr_t *header = census->setting.header;
    struct census_work *work = &census->work;
    int count = sam_hdr_count_lines(header, "RG");
    if (count < 0)
        return fail(error, "%s: cannot parse the header: %s", census->setting.input_name,
                    htslib_cause());
    if (!(census->group_names = calloc((size_t)count + 1, sizeof(char *))))
        return fail_memory(error);
    for (int i = 0; i < count && (only || count <= MOST_READ_GROUPS); i++)
        if ((!only || group_is_named(header, i, only)) &&
            !(census->group_names[work->n_groups++] = strdup(sam_hdr_line_name(header, "RG", i))))
            return fail_memory(error);
    if (only && work->n_groups == 0)
        return fail(error, "%s: the header has no read group or sample %s",
                    census->setting.input_name, only);
    work->stats_rules.by_group = only != NULL;
    return name_set_build(&work->groups, census->group_names, work->n_groups) ? fail_memory(error)
                                                                              : 0;
}

static bool make_parts(struct census *census)
{
    const struct census_options *options = census->setting.options;
    uint32_t wanted = census->setting.wanted,
             n_contigs = (uint32_t)sam_hdr_nref(census->setting.header);
    struct depth_setting depth = {options->depth_bins, n_contigs,
                                  wanted & COUNT_METRICS ? census->work.n_groups + 1 : 0,
                                  options->coverage.min_depth, NULL};
    return (census->contigs = calloc(n_contigs + 2, sizeof *census->contigs)) &&
           (!(wanted & (COUNT_STATS | COUNT_COVERAGE)) || (census->depth = depth_new(&depth))) &&
           (!(wanted & COUNT_LONG_CYCLES) || (census->long_cycles = long_cycles_new())) &&
           (!options->remove_overlaps || (census->overlaps = overlaps_new()));
}

static void make_adapter_filter(uint8_t *filter)
{
    for (uint32_t adapter = 0; adapter < N_ADAPTERS; adapter++) {
        for (uint32_t skipped = 0; skipped < PROBE_STEP; skipped++) {
            uint64_t word = adapter_bases(adapter) << 4 * (16 - ADAPTER_LENGTH + skipped);
            filter[probe_hash((uint32_t)swap_bytes(word))] |= 1U << adapter;
        }
    }
}

int census_new(const struct census_setting *setting, struct census **made, struct error *error)
{
    struct census *census = *made = calloc(1, sizeof *census);
    if (!census)
        return fail_memory(error);
    census->setting = *setting;
    pthread_mutex_init(&census->lock, NULL);
    struct census_work *work = &census->work;
    *work = (struct census_work){.stats_rules = setting->options->stats,
                                 .coverage_rules = setting->options->coverage,
                                 .wants_coverage = setting->wanted & COUNT_COVERAGE,
                                 .targets = setting->targets};
    work->stats_rules.mismatches = reference_genome(setting->reference)->bases != NULL;
    for (int i = 0; i < N_BARCODE_TAGS; i++)
        work->barcode_shapes[i].separator = -1;
    for (int q = 0; q < N_QUALITIES && (setting->wanted & COUNT_STATS); q++)
        census->error_weights[q] = (uint32_t)llround(UINT32_MAX * pow(10, -q / 10.0));
    if (((setting->wanted & COUNT_METRICS) || setting->options->only_group) &&
        list_groups(census, error))
        return -1;
    make_adapter_filter(census->adapter_filter);
    census->tally_size = lay_out_tally(work, setting->wanted, NULL);
    return make_parts(census) ? 0 : fail_memory(error);
}

int census_watch_regions(struct census *census, const struct named_regions *targets,
                         struct error *error)
{
    uint32_t window = census->setting.options->window;
    if (!targets->count && !window)
        return 0;
    if (segments_new(&census->segments, census->setting.header, targets->count ? targets : NULL,
                     window, error))
        return -1;
    depth_use_segments(census->depth, census->segments);
    return 0;
}

struct counter *census_counter(struct census *census, const struct work *model,
                               struct device *device)
{
    struct counter *counter = calloc(1, sizeof *counter);
    if (!counter)
        return NULL;
    counter->census = census;
    counter->next = census->counters;
    census->counters = counter;
    counter->device = device;
    pthread_mutex_lock(&census->lock);
    counter->work =
        (struct work){.recipe = model->recipe, .genome = model->genome, .census = census->work};
    pthread_mutex_unlock(&census->lock);
    return counter;
}

struct addition {
    uint64_t *sum;
    const uint64_t *addend;
    size_t size;
};

enum { ADDED_AT_A_TIME = 256 << 10 };

static void add_share(void *context, size_t share)
{
    const struct addition *job = context;
    size_t first = share * ADDED_AT_A_TIME;
    add_counters(job->sum + first / 8, job->addend + first / 8,
                 MIN_OF(job->size - first, ADDED_AT_A_TIME));
}

/* The first table to come becomes the sum, and stays its counter's. */
static int add_table(struct counter *counter, struct buffer *buffer, size_t size, uint64_t **sum,
                     struct error *error)
{
    if (!buffer->data)
        return 0;
    uint64_t *addend = buffer_fetch(counter->device, buffer, size);
    if (device_wait(counter->device, error))
        return -1;
    struct addition job = {*sum, addend, size};
    if (*sum)
        team_for(counter->census->setting.team, round_up(size, ADDED_AT_A_TIME) / ADDED_AT_A_TIME,
                 add_share, &job);
    else
        *sum = addend;
    return 0;
}

int census_finish(struct census *census, struct error *error)
{
    struct census_work *work = &census->work;
    if (census->depth)
        depth_finish(census->depth);
    for (struct counter *counter = census->counters; counter; counter = counter->next) {
        for (size_t i = 0; i < MOST_SLICES && counter->slices[i]; i++)
            flush_contigs(&counter->slices[i]->contig_cache);
        if (add_table(counter, &counter->tally, census->tally_size, &census->totals, error))
            return -1;
        for (int i = 0; i < N_BARCODE_TAGS; i++)
            if (add_table(counter, &counter->barcodes[i],
                          barcode_table_size(work->barcode_shapes[i]), &work->barcodes[i], error))
                return -1;
    }
    lay_out_tally(work, census->setting.wanted, census->totals);
    if (census->overlaps && work->stats)
        work->stats->cigar_bases -= overlaps_removed(census->overlaps);
    return sparse_finish(census->rare) ? fail_memory(error) : finish_gc_bins(census, error);
}

uint64_t census_at_cycle(const struct census *census, uint32_t row, uint64_t cycle)
{
    return cycle < DENSE_CYCLES ? census->work.stats->cycles[row][cycle]
                                : long_cycles_at(census->long_cycles, row, cycle);
}

void census_free(struct census *census)
{
    if (!census)
        return;
    if (!census->counters) {
        free(census->totals);
        for (int i = 0; i < N_BARCODE_TAGS; i++)
            free(census->work.barcodes[i]);
    }
    for (struct counter *counter = census->counters, *next; counter; counter = next) {
        next = counter->next;
        ks_free(&counter->unoverlapped);
        free_slices(counter);
        free(counter);
    }
    for (uint32_t i = 0; i < census->work.n_groups; i++)
        free(census->group_names[i]);
    free(census->group_names);
    free((void *)census->work.groups.words);
    free(census->contigs);
    sparse_free(census->rare);
    sparse_free(census->gc_reads);
    sparse_free(census->gc_bases);
    sparse_free(census->gc_lengths);
    long_cycles_free(census->long_cycles);
    depth_free(census->depth);
    overlaps_free(census->overlaps);
    segments_free(census->segments);
    waiting_mates_free(census->left_waiting);
    free(census);
}
