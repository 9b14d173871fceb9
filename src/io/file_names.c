#include "io/file_names.h"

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

bool is_fastq_name(const char *path)
{
    static const char *const endings[] = {".fq",       ".fastq",  ".fq.gz",
                                          ".fastq.gz", ".fq.bgz", ".fastq.bgz"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, endings[i]))
            return true;
    return false;
}

const char *format_of_name(const char *path)
{
    static const char *const endings[] = {".bam", ".sam", ".sam.gz", ".cram"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, endings[i]))
            return endings[i] + 1;
    return is_fastq_name(path) ? "fastq" : NULL;
}
