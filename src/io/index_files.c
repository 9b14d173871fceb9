#include "io/index_files.h"

#include <htslib/hfile.h>
#include <sys/stat.h>

#include "io/file_names.h"
#include "io/source_bytes.h"

struct index_file {
    char path[PATH_MAX];
    struct stat facts;
};

static bool find_first(const char *input, const char *ending, struct index_file *index)
{
    for (int replaces = 0; replaces < 2; replaces++)
        if (name_index(input, ending, replaces, index->path) && !stat(index->path, &index->facts))
            return true;
    return false;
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

int source_load_crai(const struct source *source, struct crai *index, struct error *error)
{
    const char *input = source->options->path, *chosen = source->options->index_path;
    struct index_file local;
    if (chosen || find_first(input, "crai", &local))
        return crai_read(chosen ? chosen : local.path, index, error);
    /* A URL's index can only be tried, by each name in turn. */
    kstring_t name = KS_INITIALIZE;
    int status = -1;
    for (int replaces = 0; replaces < 2 && status; replaces++) {
        struct error later;
        status = haddextension(&name, input, replaces, ".crai")
                     ? crai_read(name.s, index, replaces ? &later : error)
                     : fail_memory(error);
    }
    ks_free(&name);
    return status;
}
