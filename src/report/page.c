#include "report/page.h"

#include "report/gates.h"
#include "report/headlines.h"

/* These keep the page under 1 MB, whatever the header holds. */
enum { MOST_NAMED = 100, LONGEST_TEXT = 80 };

/* The files of page/, joined by make. */
static const char template[] =
#include "src/report/page.inc"
    ;
static const char data_mark[] = "@DATA@";

static json_t *abridge_text(const json_t *value)
{
    const char *text = json_string_value(value);
    size_t length = LONGEST_TEXT;
    if (json_string_length(value) <= length)
        return json_string(text);
    while ((text[length] & 0xc0) == 0x80)
        length--;
    return json_pack("s%+", text, length, "\u2026");
}

static json_t *headline_metrics(const json_t *metrics)
{
    json_t *chosen = json_object();
    for (const struct headline *headline = headlines; headline->metric; headline++)
        json_object_set(chosen, headline->metric, json_object_get(metrics, headline->metric));
    return chosen;
}

/* NOLINTBEGIN(misc-no-recursion): a description is only a few levels deep. */
static json_t *abridge(json_t *value);

/* Things that the input names, such as contigs and read groups, come in any number. */
static bool is_named(const json_t *value)
{
    return json_object_get(value, "name") || json_object_get(value, "id");
}

static json_t *abridge_array(const json_t *array)
{
    json_t *copy = json_array();
    size_t most = is_named(json_array_get(array, 0)) ? MOST_NAMED : SIZE_MAX;
    for (size_t i = 0; i < MIN_OF(json_array_size(array), most); i++)
        json_array_append_new(copy, abridge(json_array_get(array, i)));
    return copy;
}

static json_t *abridge_object(json_t *object)
{
    const char *key;
    json_t *value, *copy = json_object();
    json_object_foreach(object, key, value)
    {
        if (is_named(object) && strcmp(key, "metrics") == 0)
            json_object_set_new(copy, key, headline_metrics(value));
        else if (!is_named(object) || strcmp(key, "histograms") != 0)
            json_object_set_new(copy, key, abridge(value));
    }
    return copy;
}

static json_t *abridge(json_t *value)
{
    if (json_is_object(value))
        return abridge_object(value);
    if (json_is_array(value))
        return abridge_array(value);
    return json_is_string(value) ? abridge_text(value) : json_incref(value);
}
/* NOLINTEND(misc-no-recursion) */

static json_t *describe_gates(const struct gates *gates)
{
    json_t *list = json_array();
    for (const struct gate *gate = gates->gate; gate < gates->gate + gates->count; gate++)
        json_array_append_new(list,
                              json_pack("{sosssssssb}", "metric", json_text(gate->name),
                                        "comparison", gate->comparison, "limit", gate->limit_text,
                                        "value", gate->value, "passed", gate->passed));
    return list;
}

static json_t *describe_page(const struct findings *findings)
{
    json_t *shown = json_array();
    for (const struct headline *headline = headlines; headline->metric; headline++)
        if (headline_applies(headline, findings->description))
            json_array_append_new(
                shown, json_pack("{sssssisb}", "metric", headline->metric, "title", headline->title,
                                 "decimals", headline->decimals, "percent", headline->percent));
    return json_pack("{sos[OO*]sososi}", "sample", json_text(findings->sample), "descriptions",
                     findings->description, findings->other_side->description, "gates",
                     describe_gates(findings->gates), "headlines", shown, "most_named", MOST_NAMED);
}

/* Without a <, no text can end the script element that holds it. */
static int write_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(text[i], out);
    }
    return 0;
}

int write_page(FILE *out, const struct findings *findings, struct error *error)
{
    const char *mark = strstr(template, data_mark);
    json_t *whole = describe_page(findings), *data = abridge(whole);
    fwrite(template, 1, (size_t)(mark - template), out);
    json_dump_callback(data, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputs(mark + strlen(data_mark), out);
    json_decref(data);
    json_decref(whole);
    return check_json_memory(error);
}
