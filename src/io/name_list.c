#include "io/name_list.h"

#include "io/lines.h"

int words_add(struct words *words, const char *word, size_t length, struct error *error)
{
    words->count++;
    return kputsn(word, length, &words->text) < 0 || kputc('\0', &words->text) < 0
               ? fail_memory(error)
               : 0;
}

/* White space separates names, as in samtools. A name may hold any other character, so a word that
 * looks as if it came from a spreadsheet or a FASTQ file is listed both as it is and bare. */
static int read_names(void *context, char *line, struct error *error)
{
    static const char punctuation[] = "\",;";
    for (char *word; (word = strsep(&line, " \t"));) {
        size_t length = strlen(word);
        if (length && words_add(context, word, length, error))
            return -1;
        bool titled = *word == '@',
             numbered = length > 3 && word[length - 2] == '/' && strchr("12", word[length - 1]);
        if (numbered && words_add(context, word + titled, length - titled - 2, error))
            return -1;
        for (const char *part = word + (*word == '@' || *word == '>');
             *(part += strspn(part, punctuation));) {
            size_t part_length = strcspn(part, punctuation);
            if (part_length < length && words_add(context, part, part_length, error))
                return -1;
            part += part_length;
        }
    }
    return 0;
}

int name_set_from(struct name_set *set, const struct name_sources *sources, struct error *error)
{
    struct words all = {0};
    int status = 0;
    if (sources->names.count + sources->files.count == 0)
        return 0;
    FOR_EACH_WORD (name, &sources->names)
        status = status || words_add(&all, name, strlen(name), error);
    FOR_EACH_WORD (path, &sources->files)
        status = status || read_each_line(path, read_names, &all, error);
    char **names = calloc(all.count + 1, sizeof *names), **next = names;
    if (status == 0 && names)
        FOR_EACH_WORD (name, &all)
            *next++ = name;
    if (status == 0 && (!names || name_set_build(set, names, all.count)))
        status = fail_memory(error);
    free(names);
    ks_free(&all.text);
    return status ? -1 : 0;
}

void name_sources_free(struct name_sources *sources)
{
    ks_free(&sources->names.text);
    ks_free(&sources->files.text);
}
