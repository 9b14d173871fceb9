/* Setting htslib up to decode CRAM. */
#include "io/source_cram.h"
#include "io/expression.h"
#include "io/fasta_index.h"
#include "io/htslib.h"

/* 0 for all, any of which an input filter may read. */
static int fields_needed(const struct source *source)
{
    return source->file->filter ? 0 : source->options->cram_fields;
}

int limit_cram_fields(const struct source *source, htsFile *file)
{
    int fields = fields_needed(source);
    int placing = source->query ? SAM_FLAG | SAM_RNAME | SAM_POS | SAM_CIGAR : 0;
    return fields ? hts_set_opt(file, CRAM_OPT_REQUIRED_FIELDS, fields | placing) : 0;
}

int hide_locations(const struct source *source, sam_hdr_t **bare)
{
    sam_hdr_t *header = cram_fd_get_header(source->file->fp.cram);
    int fields = fields_needed(source);
    bool needs_bases = !fields || fields & (SAM_SEQ | SAM_TLEN), found = false;
    kstring_t location = KS_INITIALIZE;
    for (int i = 0; i < sam_hdr_nref(header) && needs_bases && !found; i++)
        found = sam_hdr_find_tag_pos(header, "SQ", i, "UR", &location) != -1;
    ks_free(&location);
    if (!found)
        return 0;
    return (*bare = sam_hdr_dup(header)) ? drop_locations(*bare, ALL_LOCATIONS) : -1;
}

int copy_contig_lengths(const sam_hdr_t *from, sam_hdr_t *to)
{
    for (int i = 0; i < sam_hdr_nref(from); i++) {
        char length[24];
        if (sam_hdr_tid2len(from, i) == sam_hdr_tid2len(to, i))
            continue;
        snprintf(length, sizeof length, "%" PRIhts_pos, sam_hdr_tid2len(from, i));
        if (sam_hdr_update_line(to, "SQ", "SN", sam_hdr_tid2name(from, i), "LN", length, NULL))
            return -1;
    }
    return 0;
}

bool can_decode_side_by_side(const struct source *source)
{
    for (const hts_opt *option = source->options->format.specific; option; option = option->next)
        if (option->opt == HTS_OPT_FILTER && expression_takes_turns(option->val.s))
            return false;
    int version = cram_major_vers(source->file->fp.cram);
    return version == 2 || version == 3;
}

int share_of_threads(const struct source *source)
{
    return team_size(source->team) / (source->options->n_more_paths + 1);
}

int prepare_cram(struct source *source, struct error *error)
{
    const char *reference = source->options->reference;
    source->kind = CHUNK_BAM;
    if (reference && fasta_index(reference, error))
        return -1;
    if (reference && hts_set_fai_filename(source->file, reference))
        return fail(error, "%s: %s", reference, htslib_cause());
    if (drop_locations(cram_fd_get_header(source->file->fp.cram), REMOTE_LOCATIONS))
        return fail(error, "%s: %s", source->name, htslib_cause());
    return 0;
}

int open_whole_cram(struct source *source, struct error *error)
{
    int threads = source->options->header_only ? 1 : share_of_threads(source);
    if (threads > 1 && can_decode_side_by_side(source))
        return open_slices(source, threads, error);
    if (limit_cram_fields(source, source->file) ||
        (threads > 1 && hts_set_threads(source->file, threads)))
        return fail(error, "%s: %s", source->name, htslib_cause());
    return (source->record = bam_init1()) ? 0 : fail_memory(error);
}

/* With threads, cram_eof forgets that the end-of-file container, which 2.1 brought, was missing. */
int check_cram_end(const struct source *source, bool after_empty_container, struct error *error)
{
    cram_fd *file = source->file->fp.cram;
    bool cut = !source->query && 10 * cram_major_vers(file) + cram_minor_vers(file) >= 21 &&
               !after_empty_container;
    return cut ? source_missing_eof(source, error) : 0;
}
