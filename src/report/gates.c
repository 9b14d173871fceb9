#include "report/gates.h"

#include <math.h>

static const struct comparison {
    const char *text;
    int allows;
} comparisons[] = {{">=", ALLOWS_MORE | ALLOWS_EQUAL},
                   {"<=", ALLOWS_LESS | ALLOWS_EQUAL},
                   {"==", ALLOWS_EQUAL},
                   {"!=", ALLOWS_LESS | ALLOWS_MORE},
                   {">", ALLOWS_MORE},
                   {"<", ALLOWS_LESS}};

static bool skip_prefix(const char **text, const char *prefix)
{
    bool present = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += present ? strlen(prefix) : 0;
    return present;
}

static int check_metric(const struct gate *gate, enum gated gated, struct error *error)
{
    int found = metric_exists(gate->metric, gate->side == SIDE_OUTPUT || gated == GATED_SHARDS);
    if (found < 0)
        return fail_memory(error);
    return found ? 0 : fail(error, "there is no metric %s; man bamsift-qc lists them", gate->name);
}

/* The last comparison counts, since a read group's ID may hold one too. */
static const char *find_comparison(const char *text, struct gate *gate)
{
    for (size_t at = strlen(text); at-- > 0;) {
        for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
            gate->limit_text = text + at;
            gate->comparison = comparisons[i].text;
            gate->allows = comparisons[i].allows;
            if (skip_prefix(&gate->limit_text, gate->comparison))
                return text + at;
        }
    }
    return NULL;
}

static bool read_limit(struct gate *gate)
{
    char *end, hundredths[64];
    gate->limit_text += strspn(gate->limit_text, " ");
    gate->limit = strtod(gate->limit_text, &end);
    int length = (int)(end - gate->limit_text);
    if (strcmp(end, "%") != 0)
        return length > 0 && !*end && isfinite(gate->limit);
    /* Dividing by 100 would round twice, and could fail a value that is exactly at the limit. */
    snprintf(hundredths, sizeof hundredths, "%.*se-2", length, gate->limit_text);
    gate->limit = strtod(hundredths, &end);
    return !*end;
}

int add_gate(struct gates *gates, const char *text, enum gated gated, struct error *error)
{
    const bool sided = gated == GATED_BOTH_SIDES;
    struct gate *gate = &gates->gate[gates->count];
    text += strspn(text, " ");
    const char *end = find_comparison(text, gate);
    if (!end || !read_limit(gate) || strpbrk(text, "\t\n\r\f\v"))
        return fail(error, "expected a metric, one of >= <= > < == != and a number, all in quotes");
    while (end > text && end[-1] == ' ')
        end--;
    if (!(gate->metric = gate->name = strndup(text, (size_t)(end - text))))
        return fail_memory(error);
    gates->count++;
    gate->side = sided && skip_prefix(&gate->metric, "output.") ? SIDE_OUTPUT : SIDE_INPUT;
    if (gate->side == SIDE_INPUT && !skip_prefix(&gate->metric, "input.") && sided)
        return fail(error, "say which records it is about: input.%s or output.%s", gate->name,
                    gate->name);
    return check_metric(gate, gated, error);
}

void gates_free(struct gates *gates)
{
    for (int i = 0; i < gates->count; i++)
        free(gates->gate[i].name);
}

void judge_gates(struct gates *gates, enum side side, const json_t *description)
{
    for (struct gate *gate = gates->gate; gate < gates->gate + gates->count; gate++) {
        if (gate->side != side)
            continue;
        const json_t *metric = find_metric(description, gate->metric);
        double value = json_number_value(metric);
        format_metric(metric, gate->value);
        gate->passed =
            json_is_number(metric) && gate->allows & (value < gate->limit   ? ALLOWS_LESS
                                                      : value > gate->limit ? ALLOWS_MORE
                                                                            : ALLOWS_EQUAL);
    }
}

int write_gates(FILE *out, const struct findings *findings, struct error *error)
{
    const struct gates *gates = findings->gates;
    (void)error;
    fputs("metric\tcomparison\tlimit\tvalue\tverdict\n", out);
    for (const struct gate *gate = gates->gate; gate < gates->gate + gates->count; gate++)
        fprintf(out, "%s\t%s\t%s\t%s\t%s\n", gate->name, gate->comparison, gate->limit_text,
                gate->value, gate->passed ? "pass" : "fail");
    return 0;
}
