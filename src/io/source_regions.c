/* Regions, read through the index. */
#include <errno.h>

#include "io/htslib.h"
#include "io/source_bytes.h"

int open_regions(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    source->index =
        sam_index_load3(source->file, options->path, options->index_path, HTS_IDX_SILENT_FAIL);
    if (!source->index)
        return fail(error, "%s: regions need an index, and none could be read", source->name);
    source->kind = CHUNK_BAM;
    source->file_size = -1;
    return source->record || (source->record = bam_init1()) ? 0 : fail_memory(error);
}

int read_region_record(struct source *source)
{
    const struct source_options *options = source->options;
    int status =
        source->iterator ? sam_itr_next(source->file, source->iterator, source->record) : -1;
    while (status == -1 && source->next_region < options->n_regions) {
        hts_itr_destroy(source->iterator);
        source->iterator = options->merge_regions
                               ? sam_itr_regarray(source->index, source->header, options->regions,
                                                  (unsigned)options->n_regions)
                               : sam_itr_querys(source->index, source->header,
                                                options->regions[source->next_region]);
        source->next_region += options->merge_regions ? options->n_regions : 1;
        status =
            source->iterator ? sam_itr_next(source->file, source->iterator, source->record) : -2;
    }
    return status;
}
