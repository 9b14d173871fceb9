/* SAM text: whole lines are read in order, and parsed by htslib in parallel. */
#include <errno.h>
#include <inttypes.h>

#include "io/htslib.h"
#include "io/source_bytes.h"
#include "record/bam1.h"

enum { PARSE_SHARE = 1 << 20, LONGEST_LINE = 4 * RECORD_MAX_SIZE };

uint64_t count_lines(const char *text, size_t size)
{
    uint64_t count = 0;
    for (const char *at = text; size && (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        count++;
    return count;
}

int read_lines(struct source *source, struct chunk *chunk, struct error *error)
{
    kstring_t *text = ks_clear(&chunk->text);
    const char *last_break = NULL;
    chunk->place = source->n_lines + 1;
    while (!last_break && !chunk->last) {
        size_t taken;
        if (text->l > LONGEST_LINE)
            return fail(error, "%s: line %" PRIu64 ": longer than the limit of %d MB", source->name,
                        chunk->place, LONGEST_LINE >> 20);
        if (ks_expand(text, chunk->goal + 1) < 0)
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

/* `line` is a copy, because htslib writes into it and reads a little past its end. */
static int parse_line(const struct source *source, kstring_t *line, bam1_t *b, kstring_t *out,
                      struct error *error)
{
    size_t n_fields = 1;
    for (const char *at = line->s; n_fields < 11 && (at = strchr(at, '\t')); at++)
        n_fields++;
    if (n_fields < 11)
        return fail(error, "a SAM record has at least 11 fields separated by tabs, not %zu",
                    n_fields);
    errno = 0;
    if (sam_parse1(line, source->header, b) < 0)
        return fail(error, "%s", htslib_cause());
    return pack_bam1(b, out, error);
}

/* Takes the lines that begin in [first, end). */
static int parse_share(void *context, size_t first, size_t end, kstring_t *out, struct error *error)
{
    const struct chunk *chunk = context;
    const char *text = chunk->text.s, *next;
    const char *at = first ? (const char *)rawmemchr(text + first - 1, '\n') + 1 : text;
    kstring_t line = KS_INITIALIZE;
    bam1_t *b = bam_init1();
    int status = b ? 0 : fail_memory(error);
    for (; status == 0 && at < text + end; at = next) {
        struct error cause;
        next = (const char *)rawmemchr(at, '\n') + 1;
        size_t length = (size_t)(next - 1 - at);
        length -= length && at[length - 1] == '\r';
        if (ks_resize(ks_clear(&line), length + BUFFER_PADDING) < 0 ||
            kputsn(at, length, &line) < 0)
            status = fail_memory(error);
        else if (length && parse_line(chunk->source, &line, b, out, &cause))
            status = fail(error, "%s: line %" PRIu64 ": %s", chunk->source->name,
                          chunk->place + count_lines(text, (size_t)(at - text)), cause.message);
    }
    bam_destroy1(b);
    ks_free(&line);
    return status;
}

int chunk_parse(struct chunk *chunk, struct parts *records, struct error *error)
{
    int status = parts_make(records, chunk->source->team, chunk->text.l, PARSE_SHARE, parse_share,
                            chunk, error);
    chunk->plain_size = (uint32_t)parts_size(records);
    return status;
}
