#include "io/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <htslib/hts.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "io/htslib.h"

/* What is read beyond a chunk's end, in the hope that its last line ends there. */
enum { OVERLAP = 4096, LINE_CHUNK = 256 << 10 };

int text_open(struct text *text, const struct relay *relay, const char *path, size_t longest_line,
              bool may_be_empty, struct error *error)
{
    bool standard = strcmp(path, "-") == 0;
    struct stat status;
    *text = (struct text){
        .name = standard ? "standard input" : path, .longest_line = longest_line, .descriptor = -1};
    errno = 0;
    hFILE *bytes = open_stream(relay, path);
    if (bytes && !(text->stream = bgzf_hopen(bytes, "r")))
        hclose_abruptly(bytes);
    int first = text->stream ? bgzf_peek(text->stream) : -2;
    if (first < -1)
        return fail(error, "%s: %s", text->name, htslib_cause());
    if (first == -1 && !may_be_empty && bgzf_compression(text->stream) == no_compression)
        return fail(error, "%s is empty", text->name);
    if (standard || stat(path, &status) || !S_ISREG(status.st_mode))
        return 0;
    text->size = (uint64_t)status.st_size;
    if (bgzf_compression(text->stream) == no_compression &&
        (text->descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return fail(error, "%s: %s", path, strerror(errno));
    return 0;
}

void text_close(struct text *text)
{
    if (!text->stream)
        return;
    bgzf_close(text->stream);
    if (text->descriptor >= 0)
        close(text->descriptor);
    ks_free(&text->unfinished);
    ks_free(&text->current.memory);
}

/* Appends `size` bytes, or fewer at the end. `offset` is the plain file's. */
static int read_more(const struct text *text, uint64_t offset, size_t size, kstring_t *to,
                     bool *ended, struct error *error)
{
    if (ks_expand(to, size + 1 + BUFFER_PADDING) < 0)
        return fail_memory(error);
    for (size_t wanted = to->l + size; to->l < wanted && !*ended;) {
        errno = 0;
        ssize_t got = text->descriptor < 0
                          ? bgzf_read(text->stream, to->s + to->l, wanted - to->l)
                          : pread(text->descriptor, to->s + to->l, wanted - to->l, (off_t)offset);
        if (got < 0)
            return fail(error, "%s: %s", text->name, htslib_cause());
        to->l += (size_t)got;
        offset += (uint64_t)got;
        *ended = got == 0;
    }
    if (*ended && bgzf_compression(text->stream) == bgzf && !text->stream->last_block_eof)
        return fail(error, "%s: the end-of-file block is missing, so it was probably cut short",
                    text->name);
    if (*ended && to->l && to->s[to->l - 1] != '\n')
        to->s[to->l++] = '\n';
    return 0;
}

/* Reads until a line ends at or after `from`, and ends the chunk there. */
static int finish_line(const struct text *text, uint64_t offset, size_t from, bool ended,
                       struct text_chunk *chunk, struct error *error)
{
    kstring_t *memory = &chunk->memory;
    const char *newline = NULL;
    from = MIN_OF(from, memory->l - (memory->l > 0));
    while (memory->l && !(newline = memchr(memory->s + from, '\n', memory->l - from))) {
        if ((chunk->overlong = memory->l - from > text->longest_line)) {
            newline = memrchr(memory->s, '\n', from);
            break;
        }
        if (read_more(text, offset + memory->l, memory->l, memory, &ended, error))
            return -1;
    }
    chunk->start = memory->s;
    chunk->end = newline ? newline + 1 : memory->s;
    return 0;
}

static void skip_byte_order_mark(struct text_chunk *chunk)
{
    if (chunk->first == 0 && chunk->end - chunk->start > 3 &&
        memcmp(chunk->start, "\xef\xbb\xbf", 3) == 0)
        chunk->start += 3;
}

int text_claim(struct text *text, size_t size, struct text_chunk *chunk, struct error *error)
{
    kstring_t *memory = ks_clear(&chunk->memory);
    *chunk = (struct text_chunk){.first = text->offset, .memory = *memory};
    chunk->until = text->offset += size;
    chunk->last = text->offset >= text->size;
    if (text->descriptor >= 0)
        return 0;
    bool ended = false;
    if (text->unfinished.l && kputsn(text->unfinished.s, text->unfinished.l, memory) < 0)
        return fail_memory(error);
    if (read_more(text, 0, size, memory, &ended, error))
        return -1;
    const char *newline = memrchr(memory->s, '\n', memory->l);
    if (finish_line(text, 0, newline ? (size_t)(newline - memory->s) : 0, ended, chunk, error))
        return -1;
    size_t left = (size_t)(memory->s + memory->l - chunk->end);
    chunk->last = ended || chunk->overlong;
    skip_byte_order_mark(chunk);
    return kputsn(chunk->end, left, ks_clear(&text->unfinished)) < 0 ? fail_memory(error) : 0;
}

int text_load(const struct text *text, struct text_chunk *chunk, struct error *error)
{
    if (text->descriptor < 0)
        return 0;
    /* The byte before tells whether a line begins at the first. */
    uint64_t offset = chunk->first - (chunk->first > 0);
    size_t own = chunk->until - 1 - offset, skipped = 0;
    bool ended = false;
    if (read_more(text, offset, own + OVERLAP, &chunk->memory, &ended, error))
        return -1;
    if (chunk->first > 0) {
        const char *newline = memchr(chunk->memory.s, '\n', MIN_OF(own, chunk->memory.l));
        chunk->start = chunk->end = chunk->memory.s;
        if (!newline)
            return 0;
        skipped = (size_t)(newline + 1 - chunk->memory.s);
    }
    if (finish_line(text, offset, own, ended, chunk, error))
        return -1;
    chunk->start += skipped;
    skip_byte_order_mark(chunk);
    return 0;
}

int text_refuse_line(const struct text *text, struct error *error)
{
    return fail(error, "it is longer than the limit of %zu characters", text->longest_line);
}

const char *line_end(const char *at)
{
    while (!*(at += strcspn(at, "\r\n")))
        at++;
    return at;
}

static int next_chunk(struct text *text, struct error *error)
{
    struct error cause;
    if (text->current.overlong) {
        text_refuse_line(text, &cause);
        return fail(error, "%s: line %" PRIu64 ": %s", text->name, text->line + 1, cause.message);
    }
    return text_claim(text, LINE_CHUNK, &text->current, error)
               ? -1
               : text_load(text, &text->current, error);
}

int text_next_line(struct text *text, struct line *line, struct error *error)
{
    struct text_chunk *chunk = &text->current;
    for (*line = (struct line){0}; !line->start;) {
        while (chunk->start == chunk->end) {
            if (chunk->last && !chunk->overlong)
                return 0;
            if (next_chunk(text, error))
                return -1;
        }
        const char *start = chunk->start;
        const char *end = line_end(start);
        chunk->start = line_after(end);
        text->line++;
        while (end > start && isspace((unsigned char)end[-1]))
            end--;
        while (start < end && isspace((unsigned char)*start))
            start++;
        if (start < end)
            *line = (struct line){start, (size_t)(end - start)};
    }
    return 0;
}

const char *quote_character(char character, char buffer[64])
{
    unsigned byte = (unsigned char)character;
    if (isprint((int)byte))
        snprintf(buffer, 64, "'%c'", character);
    else
        snprintf(buffer, 64, "byte 0x%02x%s", byte,
                 byte == 0 || byte >= 0xfe ? " (is this binary, or UTF-16?)" : "");
    return buffer;
}
