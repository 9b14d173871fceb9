#include "io/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "io/fasta_index.h"
#include "io/file_names.h"
#include "record/bam1.h"
#include "record/block.h"
#include "record/sam.h"

enum { DEFAULT_LEVEL = 6, FORMAT_SHARE = 4096, EOF_SIZE = sizeof BLOCK_EOF - 1 };

/* When htslib's threads write, errno is theirs, and only the stream keeps it. */
static const char *writing_cause(const struct sink *sink)
{
    int number = sink->file && sink->file->is_bgzf ? herrno(sink->file->fp.bgzf->fp) : 0;
    return number ? strerror(number) : htslib_cause();
}

/* htslib's CRAM encoder carries on past some allocations that fail, and writes a corrupt file. */
static bool lacked_memory(void)
{
    return errno == ENOMEM;
}

static int fail_writing(const struct sink *sink, struct error *error)
{
    return fail(error, "%s: %s", sink->output->name, writing_cause(sink));
}

static int set_order(sam_hdr_t *header, struct ordering order)
{
    static const char *const details[] = {[SORT_COORDINATE] = "coordinate",
                                          [SORT_NAME] = "queryname:natural",
                                          [SORT_NAME_ASCII] = "queryname:lexicographical"};
    const char *sorted = order.tag                     ? "unsorted"
                         : order.by == SORT_COORDINATE ? "coordinate"
                                                       : "queryname";
    char by_tag[64];
    snprintf(by_tag, sizeof by_tag, "unsorted:%c%c:%s", order.tag & 0xff, order.tag >> 8,
             details[order.by]);
    if ((sam_hdr_update_hd(header, "SO", sorted) < 0 &&
         sam_hdr_add_line(header, "HD", "VN", SAM_FORMAT_VERSION, "SO", sorted, NULL) < 0) ||
        sam_hdr_remove_tag_hd(header, "GO") < 0)
        return -1;
    if (is_coordinate_order(order))
        return sam_hdr_remove_tag_hd(header, "SS") < 0 ? -1 : 0;
    return sam_hdr_update_hd(header, "SS", order.tag ? by_tag : details[order.by]);
}

static int make_header(struct sink *sink, const struct sink_options *options,
                       const sam_hdr_t *header, struct ordering order, struct error *error)
{
    sink->header = sam_hdr_dup(header);
    if (!sink->header || (order.by && set_order(sink->header, order)) ||
        (options->format.format == cram && drop_locations(sink->header, REMOTE_LOCATIONS)) ||
        (options->command && sam_hdr_add_pg(sink->header, PACKAGE, "VN", PACKAGE_VERSION, "CL",
                                            options->command, NULL)))
        return fail(error, "cannot update the header: %s", htslib_cause());
    return 0;
}

/* Has htslib write the header to a copy of `descriptor`. */
static int open_file(struct sink *sink, const struct sink_options *options, int descriptor,
                     int threads, struct error *error)
{
    enum htsExactFormat format = options->format.format;
    char mode[] = {'w', 0, 0, 0};
    if (sink->kind != SINK_TEXT) {
        mode[1] = "bcz"[format == bam ? 0 : format == cram ? 1 : 2];
        mode[2] = (char)(options->level < 0 ? 0 : '0' + options->level);
    }
    if (format == cram && options->reference && fasta_index(options->reference, error))
        return -1;
    sink->descriptor = dup(descriptor);
    hFILE *stream = hdopen(sink->descriptor, "w");
    if (stream && !(sink->file = hts_hopen(stream, options->path, mode)))
        hclose_abruptly(stream);
    if (!sink->file || apply_format_options(sink->file, options->format.specific, false) ||
        (format == cram && options->reference &&
         hts_set_fai_filename(sink->file, options->reference)) ||
        (threads > 1 && hts_set_threads(sink->file, threads)) ||
        (!(format == sam && options->omits_header) && sam_hdr_write(sink->file, sink->header) < 0))
        return fail_writing(sink, error);
    return 0;
}

static int close_file(struct sink *sink, struct error *error)
{
    htsFile *file = sink->file;
    if (file->is_bgzf && (bgzf_flush(file->fp.bgzf) || hflush(file->fp.bgzf->fp)))
        return fail_writing(sink, error);
    sink->file = NULL;
    errno = 0;
    return hts_close(file) || lacked_memory() ? fail_writing(sink, error) : 0;
}

/* For the formats whose records the engine encodes. */
static int write_header(struct sink *sink, const struct sink_options *options, struct error *error)
{
    struct draft draft;
    bool blocks = sink->kind == SINK_BLOCKS;
    if (draft_open(&draft, error))
        return -1;
    int status = open_file(sink, options, draft.descriptor, 1, error);
    if (status == 0 && blocks) {
        int level = sink->file->fp.bgzf->compress_level;
        sink->level = level < 0 ? DEFAULT_LEVEL : MIN_OF(level, 9);
    }
    if (status || close_file(sink, error) ||
        draft_copy(&draft, blocks ? EOF_SIZE : 0, sink->output, &sink->header_size, error))
        status = -1;
    draft_close(&draft);
    return status;
}

static int open_index(struct sink *sink, const struct sink_options *options,
                      struct outputs *outputs, struct error *error)
{
    enum index_format format = options->index_format;
    if (!options->index_path && !sink->output->partial)
        return fail(error, "%s: an index needs a regular file to be written beside",
                    sink->output->name);
    if (index_choose_format(sink->header, &format, error))
        return -1;
    if (index_open_output(outputs, options->index_path, options->path, options->format.format,
                          format, &sink->index_output, error))
        return -1;
    if (sink->kind == SINK_BLOCKS) {
        sink->index = index_new(sink->header, format, INDEX_SHIFT, sink->header_size);
        return sink->index ? 0 : fail_memory(error);
    }
    if (draft_open(&sink->index_draft, error))
        return -1;
    return sam_idx_init(sink->file, sink->header, format == INDEX_BAI ? 0 : INDEX_SHIFT,
                        sink->index_draft.path)
               ? fail_writing(sink, error)
               : 0;
}

static int open_for_fastq(struct sink *sink, const struct sink_options *options,
                          struct outputs *outputs, struct error *error)
{
    bool compressed = options->format.compression == bgzf || is_gzip_name(options->path);
    sink->kind = compressed ? SINK_BLOCKS : SINK_BYTES;
    sink->level = options->level;
    for (const hts_opt *option = options->format.specific; option; option = option->next) {
        if (option->opt != HTS_OPT_COMPRESSION_LEVEL)
            return fail(error, "%s: FASTQ output has no option %s", options->path, option->arg);
        sink->level = (int)clamp_i64(option->val.i, 0, 9);
    }
    return output_open(outputs, options->path, &sink->output, error);
}

int sink_open(struct sink *sink, const struct sink_options *options, const sam_hdr_t *header,
              struct ordering order, struct outputs *outputs, int threads, struct error *error)
{
    if (writes_fastq(options))
        return open_for_fastq(sink, options, outputs, error);
    enum htsExactFormat format = options->format.format;
    bool plain_text = format == sam && options->format.compression != bgzf;
    sink->kind = format == bam ? SINK_BLOCKS : plain_text ? SINK_TEXT : SINK_RECORDS;
    if (make_header(sink, options, header, order, error) ||
        output_open(outputs, options->path, &sink->output, error) ||
        (sink->kind == SINK_RECORDS
             ? open_file(sink, options, fileno(sink->output->stream), threads, error)
             : write_header(sink, options, error)))
        return -1;
    return options->write_index ? open_index(sink, options, outputs, error) : 0;
}

struct formatting {
    const struct sink *sink;
    const struct batch *batch;
};

static int format_records(void *context, size_t first, size_t end, kstring_t *text,
                          struct error *error)
{
    const struct formatting *job = context;
    struct error cause;
    for (size_t i = first; i < end; i++) {
        struct record r = batch_record(job->batch, (uint32_t)i);
        if (format_sam_line(job->sink->header, &r, text, &cause))
            return fail(error, "%s: read %.*s: %s", job->sink->output->name, (int)r.name_size,
                        (const char *)r.name, cause.message);
    }
    return 0;
}

int sink_format(const struct sink *sink, struct team *team, const struct batch *batch,
                struct parts *text, struct error *error)
{
    struct formatting job = {sink, batch};
    return parts_make(text, team, batch->count, FORMAT_SHARE, format_records, &job, error);
}

int sink_write(struct sink *sink, const struct batch *batch, struct error *error)
{
    bam1_t *b = bam_init1();
    int status = b ? 0 : fail_memory(error);
    for (uint32_t i = 0; i < batch->count && status == 0; i++) {
        struct record r = batch_record(batch, i);
        errno = 0;
        if (unpack_bam1(&r, b))
            status = fail_memory(error);
        else if (sam_write1(sink->file, sink->header, b) < 0 || lacked_memory())
            status = fail(error, "%s: read %s: %s", sink->output->name, bam_get_qname(b),
                          writing_cause(sink));
    }
    bam_destroy1(b);
    return status;
}

int sink_finish(struct sink *sink, struct error *error)
{
    bool drafted = sink->index_output && !sink->index;
    uint64_t size;
    errno = 0;
    if (drafted && sam_idx_save(sink->file))
        return fail_writing(sink, error);
    if (sink->index && index_save(sink->index, sink->index_output, error))
        return -1;
    if ((sink->kind == SINK_BLOCKS && output_write(sink->output, BLOCK_EOF, EOF_SIZE, error)) ||
        (sink->kind == SINK_RECORDS && close_file(sink, error)) ||
        (drafted && draft_copy(&sink->index_draft, 0, sink->index_output, &size, error)))
        return -1;
    /* htslib warns of an index that is older than its file. */
    if (sink->index_output)
        futimens(fileno(sink->index_output->stream), NULL);
    return 0;
}

void sink_free(struct sink *sink)
{
    /* htslib cannot close a file without marking its end, so it is made to mark /dev/null. */
    int nowhere = sink->file ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    if (nowhere >= 0) {
        if (dup2(nowhere, sink->descriptor) >= 0)
            hts_close(sink->file);
        close(nowhere);
    }
    draft_close(&sink->index_draft);
    index_free(sink->index);
    ks_free(&sink->open_block);
    sam_hdr_destroy(sink->header);
}
