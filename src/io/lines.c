#include "io/lines.h"

#include <ctype.h>
#include <inttypes.h>

#include "io/text.h"

enum { LONGEST_LINE = 64000000 };

static char *trim(char *text)
{
    for (char *end = strchr(text, '\0'); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text + strspn(text, " \t");
}

/* A carriage return alone also ends a line. */
static int read_parts(struct text *text, kstring_t *copy, line_reader *read, void *context,
                      struct error *error)
{
    struct error cause;
    if (memchr(copy->s, '\0', copy->l))
        return fail(error, "%s: this is not plain text; if it is UTF-16, save it as UTF-8",
                    text->name);
    for (char *rest = copy->s, *line; (line = strsep(&rest, "\r")); text->line += rest != NULL)
        if (*(line = trim(line)) && read(context, line, &cause))
            return fail(error, "%s: line %" PRIu64 ": %s", text->name, text->line, cause.message);
    return 0;
}

int read_each_line(const char *path, line_reader *read, void *context, struct error *error)
{
    struct text text;
    struct line line;
    kstring_t copy = KS_INITIALIZE;
    int status = text_open(&text, NULL, path, LONGEST_LINE, true, error);
    while (status == 0 && (status = text_next_line(&text, &line, error)) == 0 && line.start)
        status = kputsn(line.start, line.length, ks_clear(&copy)) < 0
                     ? fail_memory(error)
                     : read_parts(&text, &copy, read, context, error);
    text_close(&text);
    ks_free(&copy);
    return status;
}
