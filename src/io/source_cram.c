/* Setting htslib up to decode CRAM. */
#include <htslib/faidx.h>
#include <unistd.h>

#include "io/fasta_index.h"
#include "io/htslib.h"
#include "io/source_cram.h"

int limit_cram_fields(const struct source *source, htsFile *file)
{
    int fields = source->options->cram_fields;
    int placing = source->query ? SAM_FLAG | SAM_RNAME | SAM_POS | SAM_CIGAR : 0;
    return fields ? hts_set_opt(file, CRAM_OPT_REQUIRED_FIELDS, fields | placing) : 0;
}

/* Counts, up to 2, the files that htslib could open as the @SQ UR of a contig that `given` lacks.
 * `first` receives the first. */
static int count_locations(sam_hdr_t *header, const faidx_t *given, kstring_t *first)
{
    kstring_t location = KS_INITIALIZE;
    int count = 0;
    for (int i = 0; i < sam_hdr_nref(header) && count < 2; i++) {
        if (given && faidx_seq_len(given, sam_hdr_tid2name(header, i)) > 0)
            continue;
        int status = sam_hdr_find_tag_pos(header, "SQ", i, "UR", &location);
        const char *path = path_of_location(ks_c_str(&location));
        if (status < -1)
            count = 2;
        else if (status == 0 && strcmp(path, ks_c_str(first)) != 0 && access(path, F_OK) == 0)
            count += count || kputs(path, first) < 0 ? 2 : 1;
    }
    ks_free(&location);
    return MIN_OF(count, 2);
}

/* htslib takes a contig's length from the FASTA, even for a CRAM that holds its own reference. */
static bool lengths_agree(const sam_hdr_t *header, const faidx_t *given)
{
    for (int i = 0; i < sam_hdr_nref(header); i++) {
        int length = faidx_seq_len(given, sam_hdr_tid2name(header, i));
        if (length >= 0 && length != sam_hdr_tid2len(header, i))
            return false;
    }
    return true;
}

/* Whether the FASTA has the contigs that have a location, as the header describes them. */
static bool stands_for_locations(sam_hdr_t *header, const char *reference)
{
    kstring_t first = KS_INITIALIZE;
    faidx_t *given = fai_load3(reference, NULL, NULL, 0);
    bool stands =
        given && count_locations(header, given, &first) == 0 && lengths_agree(header, given);
    ks_free(&first);
    fai_destroy(given);
    return stands;
}

/* To follow an @SQ UR, htslib rebuilds its table of references under the lock of one decoder only.
 * So if it is sure to open one indexed file, that is done now. False if it may still follow any. */
static bool settle_references(const struct source *source)
{
    const struct source_options *options = source->options;
    sam_hdr_t *header = cram_fd_get_header(source->file->fp.cram);
    const char *reference = options->reference ? options->reference : source->file->fn_aux;
    if (options->cram_fields && !(options->cram_fields & (SAM_SEQ | SAM_TLEN)))
        return true;
    if (reference)
        return stands_for_locations(header, reference);
    kstring_t sole = KS_INITIALIZE;
    int count = count_locations(header, NULL, &sole);
    bool settled = count == 0 || (count == 1 && !htslib_searches_by_checksum() &&
                                  has_fasta_index(sole.s) && stands_for_locations(header, sole.s) &&
                                  hts_set_fai_filename(source->file, sole.s) == 0);
    ks_free(&sole);
    return settled;
}

/* htslib's filters are not safe on several threads. */
bool can_decode_side_by_side(const struct source *source)
{
    int version = cram_major_vers(source->file->fp.cram);
    return (version == 2 || version == 3) && !source->file->filter && settle_references(source);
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
    if (drop_remote_references(cram_fd_get_header(source->file->fp.cram)))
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
int check_cram_end(const struct source *source, struct error *error)
{
    cram_fd *file = source->file->fp.cram;
    bool cut = !source->query && 10 * cram_major_vers(file) + cram_minor_vers(file) >= 21 &&
               !cram_container_is_empty(file);
    return cut ? source_missing_eof(source, error) : 0;
}
