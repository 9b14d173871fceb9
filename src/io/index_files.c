#include "io/index_files.h"

#include <limits.h>
#include <sys/stat.h>

#include "io/file_names.h"
#include "io/source_bytes.h"

struct index_file {
    char path[PATH_MAX + 8];
    struct stat facts;
};

/* The ending follows the input's own, or `replaces` it. Returns whether that file exists. */
static bool find_beside(const char *input, const char *ending, bool replaces,
                        struct index_file *index)
{
    if (replaces && !ends_with(input, strcmp(ending, "crai") == 0 ? ".cram" : ".bam"))
        return false;
    int length = (int)(replaces ? strrchr(input, '.') - input : (ptrdiff_t)strlen(input));
    snprintf(index->path, sizeof index->path, "%.*s.%s", length, input, ending);
    return stat(index->path, &index->facts) == 0;
}

static bool find_first(const char *input, const char *ending, struct index_file *index)
{
    return find_beside(input, ending, false, index) || find_beside(input, ending, true, index);
}

static bool is_newer(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}

/* htslib takes a .csi before a .bai, even one that an earlier file of this name left. It compares
 * an index's age with the input's only if it is given the index's name. */
hts_idx_t *source_load_index(const struct source *source)
{
    const char *input = source->options->path, *chosen = source->options->index_path;
    struct index_file csi, bai;
    if (!chosen && source->format != cram) {
        chosen = find_first(input, "csi", &csi) ? csi.path : NULL;
        if (find_first(input, "bai", &bai) &&
            (!chosen || is_newer(bai.facts.st_mtim, csi.facts.st_mtim)))
            chosen = bai.path;
    }
    return sam_index_load3(source->file, input, chosen, HTS_IDX_SILENT_FAIL);
}

int protect_indexes(struct outputs *outputs, const char *path, struct error *error)
{
    static const char *const endings[] = {"csi", "bai", "crai"};
    struct index_file index;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        for (int replaces = 0; replaces < 2; replaces++)
            if (find_beside(path, endings[i], replaces, &index) &&
                outputs_protect(outputs, index.path, error))
                return -1;
    return 0;
}
