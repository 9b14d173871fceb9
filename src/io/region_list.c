#include "io/region_list.h"

#include <ctype.h>

#include "io/htslib.h"
#include "io/lines.h"
#include "io/reference.h"

static int fail_unknown_contig(const sam_hdr_t *header, const char *name, struct error *error)
{
    for (int i = 0; i < sam_hdr_nref(header); i++)
        if (contig_names_alike(sam_hdr_tid2name(header, i), name))
            return fail(error, "the header has no contig %s, but has %s", name,
                        sam_hdr_tid2name(header, i));
    return fail(error, "the header has no contig %s", name);
}

int parse_region(sam_hdr_t *header, const char *text, struct span *span, struct error *error)
{
    hts_pos_t start = 0, end = HTS_POS_MAX;
    int contig = strcmp(text, "*") == 0 ? HTS_IDX_NOCOOR : HTS_IDX_START;
    bool whole = contig == HTS_IDX_NOCOOR || strcmp(text, ".") == 0;
    if (!whole && !sam_parse_region(header, text, &contig, &start, &end, HTS_PARSE_THOUSANDS_SEP)) {
        char name[256];
        struct error cause;
        const char *colon = strrchr(text, ':');
        snprintf(name, sizeof name, "%.*s", colon ? (int)(colon - text) : (int)sizeof name, text);
        if (sam_hdr_name2tid(header, name) >= 0 || !fail_unknown_contig(header, name, &cause))
            describe_error(&cause, "expected CONTIG:START-END, with START at most END");
        return fail(error, "region %s: %s", text, cause.message);
    }
    *span = (struct span){contig, saturate_u32((uint64_t)MAX_OF(start, 0)),
                          saturate_u32((uint64_t)end)};
    return 0;
}

struct span_list {
    struct span *spans;
    size_t count, capacity;
};

static int add_span(struct span_list *list, struct span span, struct error *error)
{
    if (hts_resize(struct span, list->count + 1, &list->capacity, &list->spans, 0))
        return fail_memory(error);
    list->spans[list->count] = span;
    list->count += span.contig >= 0;
    return 0;
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return a->contig != b->contig ? a->contig - b->contig
                                  : (a->start > b->start) - (a->start < b->start);
}

static struct regions join_spans(struct span_list *list, bool join_touching)
{
    struct span *spans = list->spans;
    uint32_t count = 0;
    if (list->count)
        qsort(spans, list->count, sizeof *spans, compare_spans);
    for (size_t i = 0; i < list->count; i++) {
        struct span *last = count ? &spans[count - 1] : NULL;
        if (last && last->contig == spans[i].contig &&
            spans[i].start < (uint64_t)last->end + join_touching)
            last->end = MAX_OF(last->end, spans[i].end);
        else
            spans[count++] = spans[i];
    }
    return (struct regions){spans, count};
}

int regions_from_words(struct regions *regions, sam_hdr_t *header, char *const *words, int count,
                       struct error *error)
{
    struct span_list list = {0};
    int status = 0;
    for (int i = 0; i < count && status == 0; i++) {
        struct span span;
        status = parse_region(header, words[i], &span, error) ? -1 : add_span(&list, span, error);
    }
    *regions = join_spans(&list, true);
    return status;
}

enum { LONGEST_NUMBER = 32 };

struct table {
    struct span_list list;
    sam_hdr_t *header;
    int origin;
    struct named_regions *named; /* NULL if names are not wanted */
    size_t names_capacity;
    struct error stranger; /* about the first contig that the header lacks */
};

/* A line with a tab, or with no comma or semicolon after its first word, is cut at blanks alone,
 * so that 2,500 is never read as 2. */
static const char *separators_of(const char *line)
{
    const char *after = line + strcspn(line, " ,;");
    after += strspn(after, " ");
    return strchr(line, '\t') ? " \t" : *after == ',' ? " ," : *after == ';' ? " ;" : " ";
}

/* Quotes round a field are dropped, and keep it whole. */
static char *next_field(char **rest, const char *separators)
{
    *rest = *rest ? *rest + strspn(*rest, separators) : NULL;
    if (!*rest || !**rest)
        return NULL;
    bool quoted = **rest == '"';
    *rest += quoted;
    char *field = strsep(rest, quoted ? "\"" : separators);
    if (quoted && *rest)
        strsep(rest, separators);
    return field;
}

/* R writes 100000 as 1e+05, and pandas as 100000.0. */
static bool read_position(const char *field, int64_t *position)
{
    char *end;
    if (!field || !isdigit((unsigned char)*field))
        return false;
    *position = strtoll(field, &end, 10);
    if (!strpbrk(field, "eE"))
        return !*end || strcmp(end, ".0") == 0;
    double value = strtod(field, &end);
    *position = value < 1e18 ? (int64_t)value : 0;
    return !*end && (double)*position == value;
}

/* The fourth column, which may hold spaces and commas if a tab comes before it. */
static int keep_name(struct table *table, char *rest, const char *separators)
{
    struct named_regions *named = table->named;
    bool tabbed = strchr(separators, '\t');
    char *cell = tabbed ? strsep(&rest, "\t") : rest;
    cell = cell ? cell + strspn(cell, " ") : NULL;
    const char *name = next_field(&cell, tabbed ? "" : separators);
    if (hts_resize(size_t, table->list.count + 1, &table->names_capacity, &named->names, 0))
        return -1;
    named->names[table->list.count] = named->text.l;
    return kputs(name && *name ? name : ".", &named->text) < 0 || kputc('\0', &named->text) < 0 ? -1
                                                                                                : 0;
}

static int fail_position(const char *field, struct error *error)
{
    return fail(error, "expected a contig, a start and an end, but %s%s",
                field && *field ? field : "one is missing",
                field && *field ? " is not a whole number in plain digits" : "");
}

/* Whether the start or the end, each between tabs, has a space within it, as 2 500 has. */
static bool find_spaced_number(const char *line, char number[LONGEST_NUMBER])
{
    char cells[2][LONGEST_NUMBER], after;
    if (!strchr(line, ' ') || sscanf(line, "%*[^\t] %31[0-9 ] %31[0-9 ]", cells[0], cells[1]) < 2)
        return false;
    for (int i = 0; i < 2; i++)
        if (sscanf(cells[i], "%*[0-9] %c", &after) == 1)
            return memcpy(number, cells[i], LONGEST_NUMBER);
    return false;
}

static int read_region(void *context, char *line, struct error *error)
{
    struct table *table = context;
    const char *separators = separators_of(line);
    const char *separator = strpbrk(line, "\t,;");
    bool has_third_cell = separator && strpbrk(separator + 1, "\t,;");
    char number[LONGEST_NUMBER];
    bool spaced = find_spaced_number(line, number);
    const char *name = next_field(&line, separators), *first = next_field(&line, separators),
               *last = next_field(&line, separators);
    if (!name || name[0] == '#' || strcmp(name, "track") == 0 || strcmp(name, "browser") == 0)
        return 0;
    int64_t start, end;
    int contig = sam_hdr_name2tid(table->header, name);
    bool may_be_title = table->list.count == 0 && contig < 0;
    bool has_start = !spaced && read_position(first, &start);
    /* Two columns give one position, counted from 1. */
    if (!has_start || !read_position(last || has_third_cell ? last : first, &end))
        return may_be_title ? 0 : fail_position(has_start ? last : spaced ? number : first, error);
    start = MAX_OF(start - (last ? table->origin : 1), 0);
    if (end < start)
        return fail(error, "the region ends before it starts");
    if (contig < 0 && !table->stranger.message[0])
        fail_unknown_contig(table->header, name, &table->stranger);
    if (table->named && keep_name(table, line, separators))
        return fail_memory(error);
    return add_span(
        &table->list,
        (struct span){contig, saturate_u32((uint64_t)start), saturate_u32((uint64_t)end)}, error);
}

static int read_table(struct table *table, const char *path, struct error *error)
{
    if (read_each_line(path, read_region, table, error))
        return -1;
    return table->list.count
               ? 0
               : fail(error, "%s: %s", path,
                      table->stranger.message[0] ? table->stranger.message : "it holds no regions");
}

int regions_from_table(struct regions *regions, sam_hdr_t *header, const char *path, int origin,
                       struct error *error)
{
    struct table table = {.header = header, .origin = origin};
    int status = read_table(&table, path, error);
    *regions = join_spans(&table.list, false);
    return status;
}

int read_named_regions(struct named_regions *regions, sam_hdr_t *header, const char *path,
                       struct error *error)
{
    struct table table = {.header = header, .named = regions};
    int status = read_table(&table, path, error);
    regions->spans = table.list.spans;
    regions->count = table.list.count;
    return status;
}

void named_regions_free(struct named_regions *regions)
{
    free(regions->spans);
    free(regions->names);
    ks_free(&regions->text);
}
