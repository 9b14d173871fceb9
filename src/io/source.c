/* Opening the input, and choosing how its body is read. */
#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/faidx.h>
#include <htslib/hfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/fasta_index.h"
#include "io/header.h"
#include "io/htslib.h"
#include "io/source_cram.h"
#include "record/view.h"

static bool is_standard_input(const struct source *source)
{
    return strcmp(source->options->path, "-") == 0;
}

static bool reads_regions(const struct source_options *options)
{
    return (options->n_regions || options->region_table || options->shard.count) &&
           !options->header_only;
}

static int open_file(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    struct stat facts;
    bool local = stat_input(options->path, &facts);
    source->file_size = local && S_ISREG(facts.st_mode) ? facts.st_size : -1;

    hFILE *stream = open_stream(options->relay, options->path);
    if (!stream)
        return fail(error, "%s: %s", source->name, strerror(errno));
    htsFormat format;
    if (hts_detect_format(stream, &format) < 0) {
        describe_error(error, "%s: %s", source->name, htslib_cause());
    } else if (is_fastq(options, stream, format.format)) {
        return open_fastq(source, stream, error);
    } else if (format.format == empty_format) {
        describe_error(error, "%s: the input is empty, or ends before its header", source->name);
    } else if (format.format != bam && format.format != sam && format.format != cram) {
        char *description = hts_format_description(&format);
        describe_error(error, "%s: this is %s, not BAM, SAM or CRAM%s", source->name,
                       description ? description : "something",
                       options->accepts_fastq ? ", nor FASTQ" : "");
        free(description);
    } else if (format.format == cram && header_check_cram(stream, &format, source->name, error)) {
        /* It has said why. */
    } else if (!(source->file = hts_hopen(stream, options->path, "r"))) {
        describe_error(error, "%s: cannot read the header: %s", source->name, htslib_cause());
    } else if (apply_format_options(source->file, options->format.specific, false)) {
        return fail(error, "%s: cannot apply the format's options", source->name);
    } else if (source->file->filter && format.format != cram) {
        return fail(error,
                    "%s: the input option 'filter' works only for CRAM; use -e of view or filter",
                    source->name);
    } else {
        return 0;
    }
    hclose_abruptly(stream);
    return -1;
}

/* From here on, a regular file is read without htslib. */
static int open_descriptor(struct source *source, hFILE *stream, struct error *error)
{
    if (source->file_size < 0 || is_standard_input(source))
        return 0;
    source->offset = (uint64_t)htell(stream);
    source->descriptor = open(source->options->path, O_RDONLY | O_CLOEXEC);
    return source->descriptor < 0 ? fail(error, "%s: %s", source->name, strerror(errno)) : 0;
}

static int prepare_sam(struct source *source, struct error *error)
{
    source->kind = CHUNK_SAM;
    source->n_lines = count_lines(sam_hdr_str(source->header), sam_hdr_length(source->header));
    /* This must not be left to the threads. */
    if (header_parse(source->header, source->name, error))
        return -1;
    return source->file->is_bgzf ? 0 : open_descriptor(source, source->file->fp.hfile, error);
}

static int prepare_bam(struct source *source, struct error *error)
{
    BGZF *blocks = source->file->fp.bgzf;
    source->kind = blocks->is_compressed && !blocks->is_gzip ? CHUNK_BLOCKS : CHUNK_BAM;
    source->offset = (uint64_t)htell(blocks->fp);
    source->body_start = (uint64_t)bgzf_tell(blocks);
    source->packed_share = 0.25;
    return source->kind == CHUNK_BLOCKS ? open_descriptor(source, blocks->fp, error) : 0;
}

static int offer_contigs(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    const char *table = options->contig_table;
    char *index = NULL;
    bool from_reference = !table && options->contigs_from_reference && options->reference;
    if (from_reference && fasta_index(options->reference, error))
        return -1;
    if (from_reference && !(table = index = fai_path(options->reference)))
        return fail(error, "%s: %s", options->reference, htslib_cause());
    int status = table && hts_set_fai_filename(source->file, table) ? fail_memory(error) : 0;
    free(index);
    return status;
}

static struct source *new_source(const struct source_options *options, struct team *team)
{
    struct source *source = malloc(sizeof *source);
    if (source)
        *source = (struct source){
            .options = options, .team = team, .descriptor = -1, .last_block = INT64_MAX};
    return source;
}

int open_one(const struct source_options *options, struct team *team, struct source **opened,
             struct error *error)
{
    struct source *source = *opened = new_source(options, team);
    if (!source)
        return fail_memory(error);
    source->name = is_standard_input(source) ? "standard input" : options->path;
    if (open_file(source, error))
        return -1;
    if (source->fastq)
        return 0;
    enum htsExactFormat format = source->format = source->file->format.format;
    errno = 0;
    int has_end = hts_check_EOF(source->file);
    if (has_end < 0)
        return fail(error, "%s: %s", source->name, htslib_cause());
    if ((!has_end && source_missing_eof(source, error)) ||
        (format == sam && offer_contigs(source, error)) ||
        header_read(source->file, source->name, &source->header, error))
        return -1;
    if (format == bam   ? prepare_bam(source, error)
        : format == sam ? prepare_sam(source, error)
                        : prepare_cram(source, error))
        return -1;
    if (shard_is_stretch(source))
        return open_shard(source, error);
    if (reads_regions(options))
        return open_regions(source, error);
    return format == cram ? open_whole_cram(source, error) : 0;
}

int source_open(const struct source_options *options, struct team *team, struct source **opened,
                struct error *error)
{
    struct source *first;
    int status = open_one(options, team, opened, error);
    if (status || options->n_more_paths == 0 || (*opened)->fastq)
        return status;
    first = *opened;
    if ((*opened = new_source(options, team)))
        return open_several(*opened, first, error);
    source_close(first);
    return fail_memory(error);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->descriptor >= 0)
        close(source->descriptor);
    fastq_close(source->fastq);
    close_slices(source->slices);
    free(source->visits.list);
    close_regions(source->query);
    close_several(source->several);
    if (source->file)
        hts_close(source->file);
    sam_hdr_destroy(source->header);
    bam_destroy1(source->record);
    ks_free(&source->ahead);
    free(source->copies.list);
    free(source);
}

sam_hdr_t *source_header(const struct source *source)
{
    return source->header;
}

const char *source_name(const struct source *source)
{
    return source->name;
}

enum htsExactFormat source_format(const struct source *source)
{
    return source->format;
}

bool source_has_blocks(const struct source *source)
{
    return source->kind == CHUNK_BLOCKS && !source->query && !source->fastq;
}

void begin_chunk(struct chunk *chunk, const struct source *source, enum chunk_kind kind)
{
    chunk->source = source;
    chunk->kind = kind;
    chunk->size = chunk->n_blocks = chunk->plain_size = 0;
    chunk->ends_file = chunk->last = false;
    chunk->origins.l = 0;
}

int note_origin(struct chunk *chunk, uint32_t origin, struct error *error)
{
    return kputsn_(&origin, sizeof origin, &chunk->origins) < 0 ? fail_memory(error) : 0;
}

int read_picked(struct source *source, struct chunk *chunk, struct error *error)
{
    begin_chunk(chunk, source, CHUNK_BAM);
    for (size_t room = MIN_OF(chunk->goal, chunk->capacity); room && !chunk->last;) {
        if (source->picked_size == 0) {
            if (source->pick(source, &source->picked, error))
                return -1;
            chunk->last = !source->picked;
            source->picked_size = source->picked ? record_size(source->picked) : 0;
            continue;
        }
        size_t size = MIN_OF(room, source->picked_size);
        if (copies_add(&source->copies, chunk->bytes + chunk->size, source->picked, size))
            return fail_memory(error);
        if (source->several && size == source->picked_size &&
            note_origin(chunk, source->origin, error))
            return -1;
        source->picked += size;
        source->picked_size -= size;
        room -= size;
        chunk->plain_size = chunk->size += (uint32_t)size;
    }
    copies_make(&source->copies, source->team);
    return 0;
}

int read_body(struct source *source, struct chunk *chunk, struct error *error)
{
    begin_chunk(chunk, source, source->kind);
    if (source->kind == CHUNK_SAM)
        return read_lines(source, chunk, error);

    size_t taken, wanted = MIN_OF(chunk->goal, chunk->capacity);
    if (source->kind == CHUNK_BLOCKS) {
        /* Records may share the header's last block, which htslib has inflated. */
        BGZF *blocks = source->file->fp.bgzf;
        if (blocks->block_offset >= blocks->block_length)
            return read_blocks(source, chunk, error);
        taken = (size_t)(blocks->block_length - blocks->block_offset);
        memcpy(chunk->bytes, (uint8_t *)blocks->uncompressed_block + blocks->block_offset, taken);
        blocks->block_offset = blocks->block_length;
        chunk->kind = CHUNK_BAM;
    } else {
        if (source_take(source, chunk->bytes, wanted, &taken, error))
            return -1;
        chunk->last = taken < wanted;
    }
    chunk->size = chunk->plain_size = (uint32_t)taken;
    return 0;
}

int source_read(struct source *source, struct chunk *chunk, struct error *error)
{
    int status = 0;
    if (source->options->header_only) {
        begin_chunk(chunk, source, CHUNK_BAM);
        chunk->last = true;
    } else {
        status = (source->several            ? read_several
                  : shard_is_stretch(source) ? read_shard
                  : source->pick             ? read_picked
                                             : read_body)(source, chunk, error);
    }
    chunk->ends_file |= chunk->last;
    return status;
}
