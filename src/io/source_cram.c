/* Setting htslib up to decode CRAM. */
#include <htslib/cram.h>
#include <htslib/faidx.h>

#include "io/fasta_index.h"
#include "io/htslib.h"
#include "io/source_bytes.h"

int limit_cram_fields(htsFile *file, int fields)
{
    return fields ? hts_set_opt(file, CRAM_OPT_REQUIRED_FIELDS, fields) : 0;
}

/* To follow an @SQ UR, htslib rebuilds its table of references under one decoder's lock. */
static bool may_follow_locations(const struct source *source)
{
    const struct source_options *options = source->options;
    if (options->cram_fields && !(options->cram_fields & (SAM_SEQ | SAM_TLEN)))
        return false;
    sam_hdr_t *header = cram_fd_get_header(source->file->fp.cram);
    faidx_t *given = options->reference ? fai_load3(options->reference, NULL, NULL, 0) : NULL;
    kstring_t location = KS_INITIALIZE;
    bool may = false;
    for (int i = 0; i < sam_hdr_nref(header) && !may; i++)
        may = !(given && faidx_seq_len(given, sam_hdr_tid2name(header, i)) > 0) &&
              sam_hdr_find_tag_pos(header, "SQ", i, "UR", &location) != -1;
    ks_free(&location);
    fai_destroy(given);
    return may;
}

int prepare_cram(struct source *source, bool whole, struct error *error)
{
    const struct source_options *options = source->options;
    htsFile *file = source->file;
    int threads = options->header_only ? 1 : team_size(source->team) / (options->n_more_paths + 1);
    int placing = options->cram_fields && !whole ? SAM_FLAG | SAM_RNAME | SAM_POS | SAM_CIGAR : 0;
    source->kind = CHUNK_BAM;
    if (options->reference && fasta_index(options->reference, error))
        return -1;
    if (options->reference && hts_set_fai_filename(file, options->reference))
        return fail(error, "%s: %s", options->reference, htslib_cause());
    if (drop_remote_references(cram_fd_get_header(file->fp.cram)) ||
        limit_cram_fields(file, options->cram_fields | placing))
        return fail(error, "%s: %s", source->name, htslib_cause());
    /* htslib's filters are not safe on several threads. */
    if (threads > 1 && whole && !file->filter && cram_major_vers(file->fp.cram) == 3 &&
        !may_follow_locations(source))
        return open_slices(source, threads, error);
    if (threads > 1 && hts_set_threads(file, threads))
        return fail(error, "%s: %s", source->name, htslib_cause());
    return (source->record = bam_init1()) ? 0 : fail_memory(error);
}

/* With threads, cram_eof forgets that the end-of-file container, which 2.1 brought, was missing. */
int check_cram_end(const struct source *source, struct error *error)
{
    cram_fd *file = source->file->fp.cram;
    bool cut =
        10 * cram_major_vers(file) + cram_minor_vers(file) >= 21 && !cram_container_is_empty(file);
    return cut ? source_missing_eof(source, error) : 0;
}
