/* SAM text: cut into whole lines in order, and parsed in parallel. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "io/htslib.h"
#include "io/source_bytes.h"
#include "record/bam1.h"
#include "record/sam.h"

enum { PARSE_SHARE = 1 << 20, PROBE_SIZE = 4096, LONGEST_LINE = 4 * RECORD_MAX_SIZE };

uint64_t count_lines(const char *text, size_t size)
{
    uint64_t count = 0;
    for (const char *at = text; size && (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        count++;
    return count;
}

/* A file's lines are counted only for a message. */
static uint64_t line_number(const struct chunk *chunk, size_t at)
{
    const struct source *source = chunk->source;
    uint64_t number = count_lines(chunk->text.s, at) + (source->descriptor < 0 ? chunk->place : 1);
    char text[16 * PROBE_SIZE];
    struct error unread;
    for (uint64_t done = 0; source->descriptor >= 0 && done < chunk->place; done += sizeof text) {
        size_t size = MIN_OF(sizeof text, chunk->place - done);
        number += source_read_at(source, text, size, done, &unread) ? 0 : count_lines(text, size);
    }
    return number;
}

static int fail_long_line(const struct chunk *chunk, struct error *error)
{
    return fail(error, "%s: line %" PRIu64 " or one soon after: longer than the limit of %d MB",
                chunk->source->name, line_number(chunk, 0), LONGEST_LINE >> 20);
}

/* Only finds where the chunk ends. Whoever parses it reads it. */
static int stake_out_lines(struct source *source, struct chunk *chunk, struct error *error)
{
    uint64_t file_size = (uint64_t)source->file_size,
             end = MIN_OF(source->offset + chunk->goal, file_size);
    chunk->place = source->offset;
    for (const char *found = NULL; !found && end < file_size;) {
        char probe[PROBE_SIZE];
        size_t size = MIN_OF(sizeof probe, file_size - end);
        if (end - chunk->place > (uint64_t)chunk->goal + LONGEST_LINE)
            return fail_long_line(chunk, error);
        if (source_read_at(source, probe, size, end, error))
            return -1;
        found = memchr(probe, '\n', size);
        end += found ? (size_t)(found + 1 - probe) : size;
    }
    chunk->size = (uint32_t)(end - chunk->place);
    chunk->last = end == file_size;
    source->offset = end;
    return 0;
}

static int fetch_lines(struct chunk *chunk, struct error *error)
{
    kstring_t *text = &chunk->text;
    if (ks_resize(text, chunk->size + 1 + BUFFER_PADDING) < 0)
        return fail_memory(error);
    if (source_read_at(chunk->source, text->s, chunk->size, chunk->place, error))
        return -1;
    text->l = chunk->size;
    if (text->l && text->s[text->l - 1] != '\n')
        text->s[text->l++] = '\n';
    return 0;
}

int read_lines(struct source *source, struct chunk *chunk, struct error *error)
{
    if (source->descriptor >= 0)
        return stake_out_lines(source, chunk, error);
    kstring_t *text = ks_clear(&chunk->text);
    const char *last_break = NULL;
    chunk->place = source->n_lines + 1;
    while (!last_break && !chunk->last) {
        size_t taken;
        if (text->l > LONGEST_LINE)
            return fail_long_line(chunk, error);
        if (ks_expand(text, chunk->goal + 1 + BUFFER_PADDING) < 0)
            return fail_memory(error);
        if (source_take(source, (uint8_t *)text->s + text->l, chunk->goal, &taken, error))
            return -1;
        last_break = memrchr(text->s + text->l, '\n', taken);
        text->l += taken;
        chunk->last = taken < chunk->goal;
    }
    size_t whole = last_break ? (size_t)(last_break + 1 - text->s) : 0, rest = text->l - whole;
    source->n_lines += count_lines(text->s, whole);
    if (!chunk->last) {
        text->l = whole;
        return source_give_back(source, (uint8_t *)text->s + whole, rest, error);
    }
    if (rest && source->file_size < 0 && !source->options->ignore_missing_eof)
        return fail(error,
                    "%s: line %" PRIu64 ": the input ends inside the line, so it was probably cut "
                    "short (--ignore-missing-eof reads it anyway)",
                    source->name, source->n_lines + 1);
    if (rest)
        text->s[text->l++] = '\n';
    return 0;
}

/* Before 1.22, htslib reads U as N. Returns how many of the 11 fixed fields the line has. */
static size_t respell_bases(char *line)
{
    size_t n_fields = 1;
    for (char *at = line; n_fields < 11 && *at; at++) {
        n_fields += *at == '\t';
        if (n_fields == 10 && (*at == 'U' || *at == 'u'))
            *at = 'T';
    }
    return n_fields;
}

/* htslib 1.16 takes a number that is too large for the largest, which would set every flag. */
static bool field_exceeds(const char *line, int n_before, int base, unsigned long most)
{
    while (n_before--)
        line = strchr(line, '\t') + 1;
    return isdigit((unsigned char)*line) && strtoul(line, NULL, base) > most;
}

/* htslib writes into `line`, and reads a little past its end. */
static int parse_line(const struct source *source, kstring_t *line, bam1_t *b, struct error *error)
{
    if (ks_expand(line, BUFFER_PADDING) < 0)
        return fail_memory(error);
    size_t n_fields = respell_bases(line->s);
    if (n_fields < 11)
        return fail(error, "a SAM record has at least 11 fields separated by tabs, not %zu",
                    n_fields);
    if (field_exceeds(line->s, 1, 0, UINT16_MAX) || field_exceeds(line->s, 4, 10, UINT8_MAX))
        return fail(error, "FLAG is at most %d, and MAPQ at most %d", UINT16_MAX, UINT8_MAX);
    errno = 0;
    return sam_parse1(line, source->header, b) < 0 ? fail(error, "%s", htslib_cause()) : 0;
}

int read_indexed_line(BGZF *blocks, void *file, void *argument, int *contig, hts_pos_t *start,
                      hts_pos_t *end)
{
    const struct source *source = argument;
    struct error cause;
    int status = hts_getline(file, '\n', &source->file->line);
    (void)blocks;
    if (status < 0)
        return status;
    if (parse_line(source, &source->file->line, source->record, &cause)) {
        hts_log_error("%s", cause.message); /* for htslib_cause, as only a status goes back */
        return -2;
    }
    *contig = source->record->core.tid;
    *start = source->record->core.pos;
    *end = bam_endpos(source->record);
    return 0;
}

/* Takes the lines that begin in [first, end). */
static int parse_share(void *context, size_t first, size_t end, kstring_t *out, struct error *error)
{
    const struct chunk *chunk = context;
    const uint8_t *text = (uint8_t *)chunk->text.s, *next;
    const uint8_t *at = first ? (const uint8_t *)rawmemchr(text + first - 1, '\n') + 1 : text;
    struct sam_parser parser = {chunk->source->header,
                                (const uint8_t *)rawmemchr(text + end - 1, '\n') + 1};
    kstring_t line = KS_INITIALIZE;
    bam1_t *b = bam_init1();
    int status = b ? 0 : fail_memory(error);
    for (; status == 0 && at < parser.end; at = next) {
        struct error cause;
        if (ks_expand(out, SAM_GROWTH * (size_t)(parser.end - at) + AT_NAME + BUFFER_PADDING) < 0) {
            status = fail_memory(error);
            break;
        }
        if ((next = parse_regular_line(&parser, at, out)))
            continue;
        next = (const uint8_t *)rawmemchr(at, '\n') + 1;
        size_t length = (size_t)(next - 1 - at);
        length -= length && at[length - 1] == '\r';
        if (kputsn((const char *)at, length, ks_clear(&line)) < 0)
            status = fail_memory(error);
        else if (length &&
                 (parse_line(chunk->source, &line, b, &cause) || pack_bam1(b, out, &cause)))
            status = fail(error, "%s: line %" PRIu64 ": %s", chunk->source->name,
                          line_number(chunk, (size_t)(at - text)), cause.message);
    }
    bam_destroy1(b);
    ks_free(&line);
    return status;
}

int chunk_parse(struct chunk *chunk, struct parts *records, struct error *error)
{
    if (chunk->source->descriptor >= 0 && fetch_lines(chunk, error))
        return -1;
    int status = parts_make(records, chunk->source->team, chunk->text.l, PARSE_SHARE, parse_share,
                            chunk, error);
    chunk->plain_size = (uint32_t)parts_size(records);
    return status;
}
