/* A BAM's index holds all that idxstats prints, so its records need not be read. */
#include "engine/engine.h"
#include "io/index_files.h"

bool answer_from_index(struct engine *engine)
{
    const struct source_options *input = &engine->plan->input;
    struct census *census = engine->surveys[SIDE_INPUT].census;
    if (!census || census->setting.wanted != COUNT_CONTIGS ||
        source_format(engine->source) != bam || strcmp(input->path, "-") == 0)
        return false;
    hts_idx_t *index = source_load_index(engine->source);
    if (!index)
        return false;
    for (int id = 0; id < MIN_OF(sam_hdr_nref(census->setting.header), hts_idx_nseq(index)); id++)
        hts_idx_get_stat(index, id, &census->contigs[id + 1].mapped,
                         &census->contigs[id + 1].unmapped);
    census->contigs[0].unmapped = hts_idx_get_n_no_coor(index);
    hts_idx_destroy(index);
    snprintf(engine->outcome->device, sizeof engine->outcome->device, "CPU");
    describe_error(&engine->outcome->why, "the index holds the counts");
    return true;
}
