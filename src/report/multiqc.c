#include "report/multiqc.h"

#include "report/gates.h"
#include "report/headlines.h"

/* Takes over `plot`, and completes it with this sample's `data`. */
static int write_plot(FILE *out, const struct findings *findings, json_t *plot, json_t *data,
                      struct error *error)
{
    json_t *sample = json_text(findings->sample);
    json_object_update_new(plot, json_pack("{sssssss{so}}", "parent_id", "bamsift", "parent_name",
                                           "bamsift", "parent_description",
                                           "QC and filtering of reads in one pass.", "data",
                                           json_string_value(sample), data));
    json_dumpf(plot, out, JSON_COMPACT | JSON_REAL_PRECISION(10));
    fputc('\n', out);
    json_decref(plot);
    json_decref(sample);
    return check_json_memory(error);
}

static json_t *new_plot(const char *id, const char *type, const char *title,
                        const char *description)
{
    return json_pack("{sssssssss{soso}}", "id", id, "plot_type", type, "section_name", title,
                     "description", description, "pconfig", "id", json_sprintf("%s_plot", id),
                     "title", json_sprintf("bamsift: %s", title));
}

static void configure(json_t *plot, json_t *settings)
{
    json_object_update_new(json_object_get(plot, "pconfig"), settings);
}

static json_t *describe_column(const struct headline *headline)
{
    json_t *column =
        json_pack("{sssssosi}", "title", headline->title, "description", headline->metric, "format",
                  json_sprintf("{:,.%df}", headline->decimals), "min", 0);
    if (headline->percent)
        json_object_update_new(column, json_pack("{sssi}", "suffix", "%", "max", 100));
    return column;
}

static const char *gates_verdict(const struct gates *gates)
{
    for (int i = 0; i < gates->count; i++)
        if (!gates->gate[i].passed)
            return "fail";
    return "pass";
}

/* MultiQC takes the columns from one sample's file, so each file lists them all. */
int write_multiqc_metrics(FILE *out, const struct findings *findings, struct error *error)
{
    const json_t *metrics = json_object_get(findings->description, "metrics");
    json_t *columns = json_pack("{s{ss}}", "gates", "title", "Gates"), *row = json_object();
    if (findings->gates->count)
        json_object_set_new(row, "gates", json_string(gates_verdict(findings->gates)));
    for (const struct headline *headline = headlines; headline->metric; headline++) {
        json_t *value = json_object_get(metrics, headline->metric);
        json_object_set_new(columns, headline->metric, describe_column(headline));
        if (json_is_number(value) && headline_applies(headline, findings->description))
            json_object_set_new(row, headline->metric,
                                headline->percent ? json_real(100 * json_number_value(value))
                                                  : json_incref(value));
    }
    json_t *plot = new_plot("bamsift_metrics", "table", "Metrics",
                            "Of primary records. An empty cell is unknown.");
    json_object_set_new(plot, "headers", columns);
    return write_plot(out, findings, plot, row, error);
}

/* The mean over both mates, weighted by their bases. Their rows are for the same cycles. */
int write_multiqc_quality(FILE *out, const struct findings *findings, struct error *error)
{
    const json_t *cycles = json_object_get(findings->description, "cycles");
    const json_t *mates[] = {json_object_get(cycles, "first"), json_object_get(cycles, "last")};
    json_t *points = json_array();
    for (size_t i = 0; i < MAX_OF(json_array_size(mates[0]), json_array_size(mates[1])); i++) {
        double sum = 0, bases = 0;
        json_t *cycle = NULL;
        for (size_t mate = 0; mate < COUNT_OF(mates); mate++) {
            const json_t *row = json_array_get(mates[mate], i);
            const json_t *quality = json_object_get(row, "mean_quality");
            if (!json_is_number(quality))
                continue;
            double weight = json_number_value(json_object_get(row, "bases"));
            cycle = json_object_get(row, "cycle");
            sum += weight * json_number_value(quality);
            bases += weight;
        }
        if (cycle)
            json_array_append_new(points, json_pack("[Of]", cycle, sum / bases));
    }
    /* MultiQC would sort an object's keys as text, but it crashes on an empty list. */
    if (json_array_size(points) == 0) {
        json_decref(points);
        points = json_object();
    }
    json_t *plot = new_plot("bamsift_quality", "linegraph", "Quality per cycle",
                            "Mean base quality, over both mates.");
    configure(plot, json_pack("{sssssi}", "xlab", "Cycle", "ylab", "Mean quality", "ymin", 0));
    return write_plot(out, findings, plot, points, error);
}

int write_multiqc_rejects(FILE *out, const struct findings *findings, struct error *error)
{
    json_t *counts = json_object();
    for (int i = 0; i < N_VERDICTS; i++)
        if (i == KEPT || findings->verdicts->of[i])
            json_object_set_new(counts, verdict_names[i],
                                json_integer((json_int_t)findings->verdicts->of[i]));
    json_t *plot = new_plot("bamsift_rejects", "bargraph", "Records kept and rejected",
                            "A rejected record counts under the first rule that it failed.");
    configure(plot, json_pack("{ss}", "ylab", "Records"));
    return write_plot(out, findings, plot, counts, error);
}
