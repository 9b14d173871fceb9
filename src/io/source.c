/* Opening the input, and choosing how its body is read. */
#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/cram.h>
#include <htslib/hfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "io/htslib.h"
#include "io/source_bytes.h"

/* A larger pipe lets the program before us run on while we decode. */
enum { PIPE_SIZE = 1 << 20 };

static bool is_standard_input(const struct source *source)
{
    return strcmp(source->options->path, "-") == 0;
}

static int open_file(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    struct stat facts;
    bool local =
        is_standard_input(source) ? !fstat(STDIN_FILENO, &facts) : !stat(options->path, &facts);
    source->file_size = local && S_ISREG(facts.st_mode) ? facts.st_size : -1;
    if (is_standard_input(source))
        fcntl(STDIN_FILENO, F_SETPIPE_SZ, PIPE_SIZE);

    hFILE *stream = hopen(options->path, "r");
    if (!stream)
        return fail(error, "%s: %s", source->name, strerror(errno));
    htsFormat format;
    if (hts_detect_format(stream, &format) < 0) {
        describe_error(error, "%s: %s", source->name, htslib_cause());
    } else if (format.format == empty_format) {
        describe_error(error, "%s: the input is empty, or ends before its header", source->name);
    } else if (format.format != bam && format.format != sam && format.format != cram) {
        char *description = hts_format_description(&format);
        describe_error(error, "%s: this is %s, not BAM, SAM or CRAM", source->name,
                       description ? description : "something");
        free(description);
    } else if (!(source->file = hts_hopen(stream, options->path, "r"))) {
        describe_error(error, "%s: cannot read the header: %s", source->name, htslib_cause());
    } else if (hts_opt_apply(source->file, options->format.specific)) {
        return fail(error, "%s: cannot apply the format's options", source->name);
    } else {
        return 0;
    }
    hclose_abruptly(stream);
    return -1;
}

static int prepare_cram(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    htsFile *file = source->file;
    int threads = team_size(source->team);
    source->kind = CHUNK_BAM;
    source->record = bam_init1();
    if (!source->record)
        return fail_memory(error);
    if (options->reference && hts_set_fai_filename(file, options->reference))
        return fail(error, "%s: %s", options->reference, htslib_cause());
    if (drop_remote_references(cram_fd_get_header(file->fp.cram)) ||
        (options->cram_fields &&
         hts_set_opt(file, CRAM_OPT_REQUIRED_FIELDS, options->cram_fields)) ||
        (threads > 1 && hts_set_threads(file, threads)))
        return fail(error, "%s: %s", source->name, htslib_cause());
    return 0;
}

static int prepare_sam(struct source *source, struct error *error)
{
    const kstring_t *first_line = &source->file->line;
    source->kind = CHUNK_SAM;
    source->n_lines = count_lines(sam_hdr_str(source->header), sam_hdr_length(source->header));
    /* htslib parses the header at the first look-up, which must not be left to the threads. */
    if (sam_hdr_nref(source->header) > 0 && sam_hdr_name2tid(source->header, "*") < -1)
        return fail(error, "%s: cannot parse the header: %s", source->name, htslib_cause());
    /* Looking for a header that was not there, it took a record's line. */
    if (first_line->l && ksprintf(&source->ahead, "%s\n", first_line->s) < 0)
        return fail_memory(error);
    return 0;
}

static int prepare_bam(struct source *source, struct error *error)
{
    BGZF *blocks = source->file->fp.bgzf;
    source->kind = blocks->is_compressed && !blocks->is_gzip ? CHUNK_BLOCKS : CHUNK_BAM;
    source->offset = (uint64_t)htell(blocks->fp);
    source->packed_share = 0.25;
    if (source->kind != CHUNK_BLOCKS || source->file_size < 0 || is_standard_input(source))
        return 0;
    source->descriptor = open(source->options->path, O_RDONLY | O_CLOEXEC);
    return source->descriptor < 0 ? fail(error, "%s: %s", source->name, strerror(errno)) : 0;
}

int source_open(const struct source_options *options, struct team *team, struct source **opened,
                struct error *error)
{
    struct source *source = *opened = malloc(sizeof *source);
    if (!source)
        return fail_memory(error);
    *source = (struct source){.options = options, .team = team, .descriptor = -1};
    source->name = is_standard_input(source) ? "standard input" : options->path;
    if (open_file(source, error))
        return -1;
    if (hts_check_EOF(source->file) == 0 && source_missing_eof(source, error))
        return -1;
    errno = 0;
    source->header = sam_hdr_read(source->file);
    if (!source->header)
        return fail(error, "%s: cannot read the header: %s", source->name, htslib_cause());
    enum htsExactFormat format = source_format(source);
    if (options->n_regions)
        return format == cram && prepare_cram(source, error) ? -1 : open_regions(source, error);
    return format == bam   ? prepare_bam(source, error)
           : format == sam ? prepare_sam(source, error)
                           : prepare_cram(source, error);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->descriptor >= 0)
        close(source->descriptor);
    hts_itr_destroy(source->iterator);
    hts_idx_destroy(source->index);
    if (source->file)
        hts_close(source->file);
    sam_hdr_destroy(source->header);
    bam_destroy1(source->record);
    ks_free(&source->ahead);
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
    return source->file->format.format;
}

bool source_has_blocks(const struct source *source)
{
    return source->kind == CHUNK_BLOCKS;
}

int source_read(struct source *source, struct chunk *chunk, struct error *error)
{
    chunk->kind = source->kind;
    chunk->size = chunk->n_blocks = chunk->plain_size = 0;
    chunk->last = false;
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
