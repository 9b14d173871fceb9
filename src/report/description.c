#include "report/description.h"

#include <stdatomic.h>

#include "config.h"
#include "report/histograms.h"
#include "report/reads.h"
#include "report/region_depth.h"

/* Jansson's calls accept each other's failures, so one check at the end serves for all. */
static atomic_bool out_of_memory;

static void *watched_malloc(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        out_of_memory = true;
    return memory;
}

void watch_json_memory(void)
{
    json_set_alloc_funcs(watched_malloc, free);
}

int check_json_memory(struct error *error)
{
    return out_of_memory ? fail_memory(error) : 0;
}

json_t *json_text(const char *text)
{
    json_t *value = json_string(text);
    char *copy = value ? NULL : strdup(text);
    for (char *at = copy; at && *at; at++)
        *at = (unsigned char)*at < 128 ? *at : '?';
    value = copy ? json_string(copy) : value;
    free(copy);
    return value;
}

static bool duplicates_known(const struct findings *findings, const struct group_tally *all)
{
    static const char *const markers[] = {"markdup", "mark-duplicates", "markingduplicates",
                                          "samblaster", "dedup"};
    bool known = findings->libraries || all->duplicates > 0;
    kstring_t line = KS_INITIALIZE;
    for (int i = 0;
         !known && sam_hdr_find_line_pos(findings->census->setting.header, "PG", i, &line) == 0;
         i++)
        for (size_t j = 0; j < COUNT_OF(markers); j++)
            known |= strcasestr(ks_c_str(&line), markers[j]) != NULL;
    ks_free(&line);
    return known;
}

/* Of the groups from `first` to `last`, whose sum is measured's tally. */
static json_t *describe_groups(const struct census *census, struct measured measured,
                               uint32_t first, uint32_t last)
{
    if (append_counts(&measured.lengths, measured.tally->lengths, DENSE_CYCLES,
                      rare_counts(census, RARE_GROUP_LENGTH, first, last), 0))
        out_of_memory = true;
    for (size_t i = 0; i < measured.lengths.count; i++)
        measured.lengths.items[i].key >>= LABEL_BITS;
    count_list_settle(&measured.lengths);
    json_t *part = json_pack("{s{}s{}}", "metrics", "histograms");
    if (!out_of_memory) {
        add_metrics(json_object_get(part, "metrics"), &measured);
        add_histograms(json_object_get(part, "histograms"), &measured);
    }
    free(measured.lengths.items);
    return part;
}

static json_t *describe_read_groups(const struct census *census, struct measured measured)
{
    json_t *groups = json_array();
    for (uint32_t i = 0; i < census->work.n_groups; i++) {
        json_t *group = json_pack("{so}", "id", json_text(census->group_names[i]));
        measured.tally = &census->work.metrics[i];
        measured.levels = measured.levels ? &depth_totals(census->depth)->levels[i] : NULL;
        json_object_update_new(group, describe_groups(census, measured, i, i));
        json_array_append_new(groups, group);
    }
    return groups;
}

static json_t *describe_libraries(const struct libraries *libraries)
{
    json_t *list = json_array();
    for (uint32_t i = 1; i < libraries->count; i++) {
        json_t *library = json_pack("{sos{}}", "id", json_text(libraries->names[i]), "metrics");
        add_library_metrics(json_object_get(library, "metrics"), &libraries->counts[i], 1);
        json_array_append_new(list, library);
    }
    return list;
}

/* The first contigs with reads; .idxstats and .coverage.tsv have them all. */
static json_t *describe_contigs(const struct census *census)
{
    enum { MOST_LISTED = 1000 };
    const sam_hdr_t *header = census->setting.header;
    json_t *contigs = json_array();
    for (int id = 0; id < sam_hdr_nref(header) && json_array_size(contigs) < MOST_LISTED; id++) {
        const struct contig_totals *totals = &census->contigs[id + 1];
        uint64_t length = (uint64_t)sam_hdr_tid2len(header, id);
        if (totals->mapped == 0)
            continue;
        json_t *contig = json_pack("{so}", "name", json_text(sam_hdr_tid2name(header, id)));
        put_count(contig, "length", length);
        put_count(contig, "mapped_records", totals->mapped);
        put_ratio(contig, "mean_depth", totals->depth_sum, depth_is_known(census) ? length : 0);
        json_array_append_new(contigs, contig);
    }
    return contigs;
}

int describe_findings(const struct findings *findings, json_t **description, struct error *error)
{
    const struct census *census = findings->census;
    const uint32_t n_groups = census->work.n_groups;
    struct group_tally all = {0};
    for (uint32_t i = 0; i <= n_groups; i++)
        add_counters(&all, &census->work.metrics[i], sizeof all);
    struct measured measured = {.tally = &all,
                                .knows_empty_reads = census->work.read_tallies,
                                .duplicates_known = duplicates_known(findings, &all)};
    measured.levels =
        depth_is_known(census) ? &depth_totals(census->depth)->levels[n_groups + 1] : NULL;
    for (int id = 0; id < sam_hdr_nref(census->setting.header); id++)
        measured.genome_size += (uint64_t)sam_hdr_tid2len(census->setting.header, id);

    json_t *whole = *description = json_pack(
        "{sssisssssb}", "format", "bamsift-qc", "format_version", JSON_FORMAT_VERSION,
        "bamsift_version", PACKAGE_VERSION, "describes", findings->verdicts ? "output" : "input",
        "coordinate_sorted", depth_is_known(census));
    json_object_update_new(whole, describe_groups(census, measured, 0, n_groups));
    if (census->segments && census->segments->targets)
        add_target_metrics(json_object_get(whole, "metrics"),
                           depth_is_known(census) ? census->segments : NULL);
    add_read_metrics(json_object_get(whole, "metrics"), census);
    if (findings->verdicts)
        add_verdict_metrics(json_object_get(whole, "metrics"), findings->verdicts);
    if (findings->screen &&
        json_object_set_new(whole, "screen",
                            describe_screen(json_object_get(whole, "metrics"), findings->screen)))
        return fail_memory(error);
    add_overall_histograms(json_object_get(whole, "histograms"), census);
    json_object_set_new(whole, "cycles", describe_cycles(census));
    if (census->work.read_tallies)
        json_object_set_new(
            whole, "adapters",
            describe_late_cycles_and_adapters(json_object_get(whole, "cycles"), census));
    json_object_set_new(whole, "contigs", describe_contigs(census));
    json_object_set_new(whole, "read_groups", describe_read_groups(census, measured));
    if (findings->libraries) {
        add_library_metrics(json_object_get(whole, "metrics"), findings->libraries->counts,
                            findings->libraries->count);
        json_object_set_new(whole, "libraries", describe_libraries(findings->libraries));
    }
    return check_json_memory(error);
}

/* A part's metric is named by its prefix, its ID, a colon and the metric. */
static const struct part_kind {
    const char *prefix, *list;
} of_read_group = {"read_group:", "read_groups"}, of_library = {"library:", "libraries"};

/* NULL for a metric of the whole. */
static const struct part_kind *kind_of_part(const char *name)
{
    const struct part_kind *kind = name[0] == of_library.prefix[0] ? &of_library : &of_read_group;
    size_t length = strlen(kind->prefix);
    return strncmp(name, kind->prefix, length) == 0 && strchr(name + length, ':') ? kind : NULL;
}

int metric_exists(const char *name, bool with_verdicts)
{
    static const struct group_tally nothing;
    static const struct screen no_screen;
    const struct part_kind *kind = kind_of_part(name);
    json_t *metrics = json_object();
    if (!metrics)
        return -1;
    if (kind != &of_library)
        add_metrics(metrics, &(struct measured){.tally = &nothing});
    if (kind != &of_read_group)
        add_library_metrics(metrics, NULL, 0);
    if (!kind) {
        add_read_metrics(metrics, NULL);
        add_target_metrics(metrics, NULL);
        json_decref(describe_screen(metrics, &(struct screen_counts){.screen = &no_screen}));
    }
    if (!kind && with_verdicts)
        add_verdict_metrics(metrics, &(struct verdict_counts){0});
    bool found = json_object_get(metrics, kind ? strrchr(name, ':') + 1 : name) != NULL;
    json_decref(metrics);
    return found;
}

const json_t *find_metric(const json_t *description, const char *name)
{
    const struct part_kind *kind = kind_of_part(name);
    if (!kind)
        return json_object_get(json_object_get(description, "metrics"), name);
    const json_t *parts = json_object_get(description, kind->list);
    const char *id = name + strlen(kind->prefix), *colon = strrchr(name, ':');
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i), *own = json_object_get(part, "id");
        if (id + json_string_length(own) == colon &&
            memcmp(json_string_value(own), id, json_string_length(own)) == 0)
            return json_object_get(json_object_get(part, "metrics"), colon + 1);
    }
    return NULL;
}

void format_metric(const json_t *value, char text[32])
{
    if (json_is_integer(value))
        snprintf(text, 32, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        snprintf(text, 32, "%.6g", json_real_value(value));
    else
        snprintf(text, 32, "NA");
}

static void write_metrics(FILE *out, const char *prefix, const json_t *part)
{
    const char *name, *id = json_string_value(json_object_get(part, "id"));
    json_t *value, *metrics = json_object_get(part, "metrics");
    json_object_foreach(metrics, name, value)
    {
        char text[32];
        format_metric(value, text);
        if (id)
            fprintf(out, "%s%s:", prefix, id);
        fprintf(out, "%s\t%s\n", name, text);
    }
}

static void write_parts(FILE *out, const json_t *description, const struct part_kind *kind)
{
    const json_t *parts = json_object_get(description, kind->list);
    for (size_t i = 0; i < json_array_size(parts); i++)
        write_metrics(out, kind->prefix, json_array_get(parts, i));
}

static void write_screen_hits(FILE *out, const json_t *rows)
{
    const json_t *row;
    for (size_t i = 0; (row = json_array_get(rows, i)); i++)
        fprintf(out, "screen:%s\t%" JSON_INTEGER_FORMAT "\n",
                json_string_value(json_object_get(row, "name")),
                json_integer_value(json_object_get(row, "reads")));
}

int write_summary(FILE *out, const struct findings *findings, struct error *error)
{
    (void)error;
    fputs("metric\tvalue\n", out);
    write_metrics(out, "", findings->description);
    write_screen_hits(out, json_object_get(findings->description, "screen"));
    write_parts(out, findings->description, &of_read_group);
    write_parts(out, findings->description, &of_library);
    return 0;
}

/* A failed write shows when the stream is closed. */
int write_json(FILE *out, const struct findings *findings, struct error *error)
{
    json_t *report = json_copy(findings->description);
    if (findings->shard)
        json_object_set(report, "shard", findings->shard);
    json_dumpf(report, out, JSON_COMPACT | JSON_REAL_PRECISION(10));
    json_decref(report);
    fputc('\n', out);
    return check_json_memory(error);
}
