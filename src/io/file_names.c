#include "io/file_names.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/portable.h"

bool ends_with(const char *path, const char *ending)
{
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}

bool is_gzip_name(const char *path)
{
    return ends_with(path, ".gz") || ends_with(path, ".bgz");
}

const char *format_of_name(const char *path)
{
    static const struct {
        const char *pattern, *format;
    } names[] = {{"*.bam", "bam"},
                 {"*.sam", "sam"},
                 {"*.sam.gz", "sam.gz"},
                 {"*.cram", "cram"},
                 {"*.@(fq|fastq)?(.gz|.bgz)", "fastq"},
                 {"*.@(fa|fasta)?(.gz|.bgz)", "fasta"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i].pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return names[i].format;
    return NULL;
}

bool is_named_as(const char *path, const char *format)
{
    const char *named = format_of_name(path);
    return named && strcmp(named, format) == 0;
}

bool name_index(const char *input, const char *ending, bool replaces, char path[PATH_MAX])
{
    if (replaces && !ends_with(input, strcmp(ending, "crai") == 0 ? ".cram" : ".bam"))
        return false;
    int length = (int)(replaces ? strrchr(input, '.') - input : (ptrdiff_t)strlen(input));
    return snprintf(path, PATH_MAX, "%.*s.%s", length, input, ending) < PATH_MAX;
}
