/* Names as users give them: on the command line, or in files. */
#ifndef BAMSIFT_IO_NAME_LIST_H
#define BAMSIFT_IO_NAME_LIST_H

#include <htslib/kstring.h>

#include "base/error.h"
#include "record/name_set.h"

/* Copies of strings, end to end. */
struct words {
    kstring_t text;
    size_t count;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `word` is being declared */
#define FOR_EACH_WORD(word, words)                                                       \
    for (char *word = (words)->text.s; word && word < (words)->text.s + (words)->text.l; \
         word = strchr(word, '\0') + 1)
/* NOLINTEND(bugprone-macro-parentheses) */

CHECKED int words_add(struct words *words, const char *word, size_t length, struct error *error);

struct name_sources {
    struct words names, files;
};

/* The set has no `words` if there are no sources. Otherwise the caller frees them. */
CHECKED int name_set_from(struct name_set *set, const struct name_sources *sources,
                          struct error *error);
void name_sources_free(struct name_sources *sources);

#endif
