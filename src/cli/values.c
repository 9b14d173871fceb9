#include "cli/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

enum { MOST_THREADS = 1024, FINEST_DENOMINATOR = 1000000000 };

int set_true(const char *text, void *field, struct error *error)
{
    (void)text, (void)error;
    *(bool *)field = true;
    return 0;
}

int set_nothing(const char *text, void *field, struct error *error)
{
    (void)text, (void)field, (void)error;
    return 0;
}

int set_text(const char *text, void *field, struct error *error)
{
    *(const char **)field = text;
    return *text ? 0 : fail(error, "the value is empty");
}

int set_text_once(const char *text, void *field, struct error *error)
{
    return *(const char **)field ? fail(error, "the option can be given only once")
                                 : set_text(text, field, error);
}

int parse_number(const char *text, int64_t least, int64_t most, int64_t *value, struct error *error)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end == text || *end || errno || *value < least || *value > most)
        return fail(error, "expected a whole number from %" PRId64 " to %" PRId64, least, most);
    return 0;
}

int parse_word(const char *text, const char *const *words, int count, int *index,
               struct error *error)
{
    char list[256] = "", *end = list;
    for (*index = 0; *index < count; ++*index) {
        if (strcasecmp(text, words[*index]) == 0)
            return 0;
        end = stpcpy(stpcpy(end, *index == 0          ? ""
                                 : *index + 1 < count ? ", "
                                                      : " or "),
                     words[*index]);
    }
    return fail(error, "expected %s", list);
}

static int parse_int(const char *text, int least, int most, void *field, struct error *error)
{
    int64_t value;
    int status = parse_number(text, least, most, &value, error);
    *(int *)field = (int)value;
    return status;
}

int parse_count(const char *text, void *field, struct error *error)
{
    return parse_int(text, 0, INT32_MAX, field, error);
}

int parse_level(const char *text, void *field, struct error *error)
{
    return parse_int(text, 0, 9, field, error);
}

int parse_threads(const char *text, void *field, struct error *error)
{
    if (parse_int(text, 0, MOST_THREADS, field, error))
        return -1;
    ++*(int *)field;
    return 0;
}

int parse_flags(const char *text, void *field, struct error *error)
{
    char *end = NULL;
    long flags = isdigit((unsigned char)*text) ? strtol(text, &end, 0) : bam_str2flag(text);
    if (!*text || flags < 0 || flags > UINT16_MAX || (end && *end))
        return fail(error, "expected a number such as 0x904, or names such as UNMAP,SECONDARY");
    *(uint32_t *)field |= (uint32_t)flags;
    return 0;
}

/* Reads a decimal or a percentage exactly. False unless it is one, from 0 to `most`. */
static bool read_decimal(const char *text, uint32_t most, struct fraction *fraction)
{
    uint64_t numerator = 0, denominator = 1;
    bool after_point = false, any_digit = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !after_point); text++) {
        if (*text != '.' && MAX_OF(numerator, denominator) <= UINT32_MAX) {
            numerator = 10 * numerator + (uint64_t)(*text - '0');
            denominator *= after_point ? 10 : 1;
        }
        after_point |= *text == '.';
        any_digit |= *text != '.';
    }
    denominator *= *text == '%' ? 100 : 1;
    *fraction = (struct fraction){(uint32_t)numerator, (uint32_t)denominator};
    return any_digit && !text[*text == '%'] && denominator <= FINEST_DENOMINATOR &&
           numerator <= MIN_OF(most * denominator, UINT32_MAX);
}

int parse_fraction(const char *text, void *field, struct error *error)
{
    if (!read_decimal(text, 1, field))
        return fail(error, "expected a share from 0 to 1 with at most nine decimals, such as 0.85, "
                           "or a percentage such as 85%%");
    return 0;
}

int parse_quality(const char *text, void *field, struct error *error)
{
    if (strchr(text, '%') || !read_decimal(text, 93, field))
        return fail(error, "expected a quality from 0 to 93 with at most seven decimals");
    return 0;
}

int parse_amount(const char *text, void *field, struct error *error)
{
    struct amount *amount = field;
    *amount = (struct amount){0};
    if (strchr(text, '%') ? parse_fraction(text, &amount->share, error)
                          : parse_count(text, &amount->bases, error))
        return fail(error, "expected a whole number such as 5, or a percentage such as 10%%");
    return 0;
}

int parse_size(const char *text, void *field, struct error *error)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size *= (double)((uint64_t)1 << 10 * (unit - units + 1));
        end += 1 + (toupper((unsigned char)end[1]) == 'B');
    }
    if (*end || !(size >= 1 && size < 1e18))
        return fail(error, "expected a size such as 768M or 4G");
    *(uint64_t *)field = (uint64_t)size;
    return 0;
}

int parse_scoring(const char *text, void *field, struct error *error)
{
    struct scoring *scoring = field;
    int32_t *values[] = {&scoring->match, &scoring->mismatch, &scoring->open, &scoring->extend};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char *end;
        long value = strtol(text, &end, 10);
        bool positive = values[i] == &scoring->match || values[i] == &scoring->extend;
        if (end == text || *end != (i + 1 < COUNT_OF(values) ? ',' : '\0') || value < positive ||
            value > (i ? LARGEST_PENALTY : LARGEST_MATCH))
            return fail(error,
                        "expected MATCH,MISMATCH,OPEN,EXTEND without signs, such as 1,4,6,1; MATCH "
                        "is 1 to %d, EXTEND 1 to %d, and the others 0 to %d",
                        LARGEST_MATCH, LARGEST_PENALTY, LARGEST_PENALTY);
        *values[i] = (int32_t)value;
        text = end + 1;
    }
    return 0;
}

int parse_device(const char *text, void *field, struct error *error)
{
    static const char *const words[] = {
        [DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu"};
    struct plan *plan = field;
    int choice = DEVICE_GPU;
    plan->gpu_number = 0;
    if (strncasecmp(text, "gpu:", 4) == 0
            ? parse_count(text + 4, &plan->gpu_number, error)
            : parse_word(text, words, COUNT_OF(words), &choice, error))
        return fail(error, "expected auto, cpu, gpu or gpu:N");
    plan->device = (enum device_choice)choice;
    return 0;
}

int parse_format(const char *text, void *field, struct error *error)
{
    htsFormat *format = field;
    /* htslib 1.16 has room only for the shorter spelling. */
    char shorter[256];
    if (strncasecmp(text, "fastq.gz", strlen("fastq.gz")) == 0) {
        snprintf(shorter, sizeof shorter, "fq%s", text + strlen("fastq"));
        text = shorter;
    }
    if (hts_parse_format(format, text) ||
        (format->format != sam && format->format != bam && format->format != cram &&
         format->format != fastq_format))
        return fail(error, "expected sam, sam.gz, bam, cram, fastq or fastq.gz, and then any of "
                           "htslib's ,OPTION=VALUE");
    return 0;
}

int parse_format_option(const char *text, void *field, struct error *error)
{
    htsFormat *format = field;
    return hts_opt_add((hts_opt **)&format->specific, text)
               ? fail(error, "htslib has no such option")
               : 0;
}

int choose_bam(const char *text, void *field, struct error *error)
{
    (void)text;
    return parse_format("bam", field, error);
}

int choose_cram(const char *text, void *field, struct error *error)
{
    (void)text;
    return parse_format("cram", field, error);
}
