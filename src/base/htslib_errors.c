#include "base/htslib_errors.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct line {
    char text[2048];
    size_t length;
};

static FILE *real_stderr;
static _Thread_local struct line unfinished, own_error;
static _Thread_local bool keeps_errors;
/* The first error of any thread, for those that htslib's own threads meet. */
static struct line first_error;
static pthread_mutex_t first_error_lock = PTHREAD_MUTEX_INITIALIZER;

/* An error is kept for htslib_cause, and the blank line after some is dropped. A missing EOF block
 * is an error of ours, or was allowed. */
static void handle_line(const struct line *line)
{
    const char *text = strstr(line->text, "] ");
    if (strncmp(line->text, "[E::", 4) == 0 && text) {
        if (own_error.length)
            return;
        own_error.length = strcspn(text + 2, "\n");
        *(char *)mempcpy(own_error.text, text + 2, own_error.length) = '\0';
        pthread_mutex_lock(&first_error_lock);
        if (!first_error.length && !keeps_errors)
            first_error = own_error;
        pthread_mutex_unlock(&first_error_lock);
    } else if (line->length > 1 &&
               (strncmp(line->text, "[W::", 4) != 0 || !strstr(line->text, "EOF marker"))) {
        fputs(line->text, real_stderr);
    }
}

static ssize_t sift_stderr(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != '\n' && unfinished.length + 2 >= sizeof unfinished.text)
            continue;
        unfinished.text[unfinished.length++] = bytes[i];
        if (bytes[i] == '\n') {
            unfinished.text[unfinished.length] = '\0';
            handle_line(&unfinished);
            unfinished.length = 0;
        }
    }
    return (ssize_t)size;
}

void catch_htslib_errors(void)
{
    FILE *sifted = fopencookie(NULL, "w", (cookie_io_functions_t){.write = sift_stderr});
    if (sifted) {
        setbuf(sifted, NULL);
        real_stderr = stderr;
        stderr = sifted;
    }
}

void keep_htslib_errors_to_thread(void)
{
    keeps_errors = true;
}

const char *htslib_cause(void)
{
    int number = errno;
    if (!own_error.length) {
        pthread_mutex_lock(&first_error_lock);
        own_error = first_error;
        pthread_mutex_unlock(&first_error_lock);
    }
    bool logged = own_error.length > 0;
    own_error.length = 0;
    return logged ? own_error.text : number ? strerror(number) : "the data is not valid";
}
