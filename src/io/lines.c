#include "io/lines.h"

#include <ctype.h>
#include <errno.h>
#include <htslib/bgzf.h>
#include <htslib/kstring.h>

#include "io/htslib.h"

static char *trim(char *text)
{
    for (char *end = strchr(text, '\0'); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text + strspn(text, " \t");
}

int read_each_line(const char *path, line_reader *read, void *context, struct error *error)
{
    BGZF *file = bgzf_open(path, "r");
    if (!file)
        return fail(error, "%s: %s", path, strerror(errno));
    kstring_t text = KS_INITIALIZE;
    struct error cause;
    size_t number = 0;
    int status = 0, length = 0;
    while (status == 0 && (length = bgzf_getline(file, '\n', &text)) >= 0) {
        char *rest = text.s + (strncmp(text.s, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        if (memchr(text.s, '\0', text.l))
            status = fail(error, "%s: this is not plain text; if it is UTF-16, save it as UTF-8", path);
        for (char *line; status == 0 && (line = strsep(&rest, "\r"));) {
            number++;
            if (*(line = trim(line)) && read(context, line, &cause))
                status = fail(error, "%s: line %zu: %s", path, number, cause.message);
        }
    }
    if (length < -1)
        status = fail(error, "%s: %s", path, htslib_cause());
    bgzf_close(file);
    ks_free(&text);
    return status;
}
