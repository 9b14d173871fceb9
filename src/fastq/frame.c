#include "fastq/frame.h"

#include <stdlib.h>

/* Stands for a flaw where more text may yet come. */
static const char unfinished[] = "the input ends inside the record";

struct cursor {
    const char *text;
    uint32_t at, size;
    bool final;
};

static inline bool is_blank(char letter)
{
    return letter == '\r' || letter == ' ' || letter == '\t';
}

/* Moves past a line, unless it is not all there. */
static inline bool take_line(struct cursor *cursor, uint32_t *length)
{
    const char *line = cursor->text + cursor->at;
    uint32_t left = cursor->size - cursor->at;
    const char *end = memchr(line, '\n', left);
    if (!end && (!cursor->final || left == 0))
        return false;
    *length = end ? (uint32_t)(end - line) : left;
    cursor->at += *length + (end != NULL);
    while (*length && is_blank(line[*length - 1]))
        --*length;
    return true;
}

static inline bool next_is(const struct cursor *cursor, char letter)
{
    return cursor->at < cursor->size && cursor->text[cursor->at] == letter;
}

/* A quality may be an @, so only the count of them tells where a wrapped record ends. */
static const char *frame_qualities(struct cursor *cursor, struct frame *frame)
{
    static const char unequal[] = "its sequence and its qualities differ in length";
    const bool bases_wrapped = frame->wrapped;
    uint32_t count = 0, length;
    frame->qualities = cursor->at;
    if (frame->length == 0 && (next_is(cursor, '@') || cursor->at == cursor->size))
        return cursor->at < cursor->size || cursor->final ? NULL : unfinished;
    if (!take_line(cursor, &count))
        return unfinished;
    for (; count < frame->length; count += length) {
        if (!bases_wrapped && next_is(cursor, '@'))
            return unequal;
        if (!take_line(cursor, &length))
            return cursor->final ? unequal : unfinished;
        frame->wrapped = true;
    }
    return count == frame->length ? NULL : unequal;
}

/* Returns what is wrong, or NULL. */
static const char *frame_record(struct cursor *cursor, struct frame *frame)
{
    uint32_t length, n_lines = 0;
    *frame = (struct frame){.start = cursor->at};
    if (!next_is(cursor, '@'))
        return "it does not begin with @";
    if (!take_line(cursor, &frame->title_size))
        return unfinished;
    frame->bases = cursor->at;
    for (; !next_is(cursor, '+'); n_lines++) {
        if (next_is(cursor, '@'))
            return "it has no + line before the next record";
        if (!take_line(cursor, &length))
            return unfinished;
        frame->length += length;
    }
    frame->wrapped = n_lines > 1;
    if (!take_line(cursor, &length))
        return unfinished;
    const char *flaw = frame_qualities(cursor, frame);
    frame->end = cursor->at;
    return flaw;
}

/* False if nothing else is there. Joined files may have a byte-order mark at any record. */
static bool skip_blank_lines(struct cursor *cursor)
{
    static const char mark[] = "\xef\xbb\xbf";
    for (; cursor->at < cursor->size && !next_is(cursor, '@'); cursor->at++) {
        const char *rest = cursor->text + cursor->at;
        uint32_t compared = MIN_OF(cursor->size - cursor->at, 3);
        bool marked = memcmp(rest, mark, compared) == 0;
        if (marked && compared == 3)
            cursor->at += 2;
        else if (!is_blank(*rest) && *rest != '\n')
            return !marked || cursor->final;
    }
    return cursor->at < cursor->size;
}

static const char *explain(const struct cursor *cursor, const struct frame *frame, const char *flaw)
{
    if (flaw != unfinished)
        return flaw;
    const char *title = cursor->text + frame->start;
    uint32_t left = cursor->size - frame->start;
    const char *lone = memchr(title, '\r', left);
    if (lone && lone + 2 < title + left && !memchr(title, '\n', left))
        return "its lines end with a carriage return alone, and not with a line feed";
    return cursor->final ? flaw : NULL;
}

int frame_records(const char *text, uint32_t from, uint32_t size, bool final, struct frames *frames,
                  struct error *error)
{
    struct cursor cursor = {text, from, size, final};
    frames->count = 0;
    frames->flaw = NULL;
    for (; skip_blank_lines(&cursor); frames->count++) {
        if (frames->count == frames->capacity) {
            uint32_t capacity = 2 * frames->capacity + 16;
            struct frame *larger = reallocarray(frames->frame, capacity, sizeof *larger);
            if (!larger)
                return fail_memory(error);
            frames->frame = larger;
            frames->capacity = capacity;
        }
        struct frame *frame = &frames->frame[frames->count];
        const char *flaw = frame_record(&cursor, frame);
        if (flaw) {
            frames->flaw = explain(&cursor, frame, flaw);
            cursor.at = frame->start;
            break;
        }
    }
    frames->end = cursor.at;
    return 0;
}

uint32_t guess_record_start(const char *text, uint32_t size)
{
    struct cursor line = {text, 0, size, false};
    for (uint32_t length; take_line(&line, &length);) {
        struct cursor trial = line;
        struct frame frame;
        if (!frame_record(&trial, &frame))
            return line.at;
    }
    return size;
}

void unwrap_lines(const char *text, uint32_t length, char *letters)
{
    for (const char *end = letters + length; letters < end; text++)
        if (*text != '\n' && *text != '\r' &&
            (!is_blank(*text) || text[strspn(text, " \t\r")] != '\n'))
            *letters++ = *text;
}
