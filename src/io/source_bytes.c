#include "io/source_bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <inttypes.h>
#include <unistd.h>

#include "io/htslib.h"
#include "io/source_cram.h"
#include "record/bam1.h"

/* One thread copies about 5 GB/s from the page cache, which a GPU outruns. */
enum { READ_SHARE = 2 << 20 };

struct file_read {
    const struct source *source;
    uint8_t *to;
    size_t size;
    uint64_t offset;
};

static int read_share(void *context, size_t share, struct error *error)
{
    const struct file_read *job = context;
    const struct source *source = job->source;
    for (size_t at = share * READ_SHARE, end = MIN_OF(at + READ_SHARE, job->size); at < end;) {
        ssize_t got = pread(source->descriptor, job->to + at, end - at, (off_t)(job->offset + at));
        if (got <= 0)
            return fail(error, "%s: byte %" PRIu64 ": %s", source->name, job->offset + at,
                        got ? strerror(errno) : "the file shrank while it was being read");
        at += (size_t)got;
    }
    return 0;
}

int source_read_at(const struct source *source, void *to, size_t size, uint64_t offset,
                   struct error *error)
{
    struct file_read job = {source, to, size, offset};
    return team_try(source->team, round_up(size, READ_SHARE) / READ_SHARE, read_share, &job, error);
}

int source_missing_eof(const struct source *source, struct error *error)
{
    if (source->options->ignore_missing_eof)
        return 0;
    return fail(error, "%s: " MISSING_EOF_BLOCK, source->name);
}

int fail_decoding(const struct source *source, const char *cause, bool by_htslib,
                  struct error *error)
{
    bool lacks_reference = by_htslib && source->file->is_cram && !source->options->reference;
    return fail(error, "%s: record %" PRIu64 ": %s%s", source->name, source->n_decoded + 1, cause,
                lacks_reference ? " (does it need --reference?)" : "");
}

static int decode_records(struct source *source, kstring_t *out, size_t wanted, struct error *error)
{
    for (; out->l < wanted && !source->drained; source->n_decoded++) {
        struct error cause;
        errno = 0;
        int status = source->query ? read_region_record(source)
                                   : sam_read1(source->file, source->header, source->record);
        source->drained = status == -1;
        if (status < -1 || (status >= 0 && pack_bam1(source->record, out, &cause)))
            return fail_decoding(source, status < 0 ? htslib_cause() : cause.message, status < 0,
                                 error);
    }
    return source->drained && source->file->is_cram
               ? check_cram_end(source, cram_container_is_empty(source->file->fp.cram), error)
               : 0;
}

static int read_stream(struct source *source, uint8_t *to, size_t wanted, size_t *got,
                       struct error *error)
{
    htsFile *file = source->file;
    if (source->slices)
        return read_slices(source, to, wanted, got, error);
    errno = 0;
    ssize_t size = source->kind == CHUNK_BLOCKS ? bgzf_raw_read(file->fp.bgzf, to, wanted)
                   : file->is_bgzf              ? bgzf_read(file->fp.bgzf, to, wanted)
                                                : hread(file->fp.hfile, to, wanted);
    if (size < 0)
        return fail(error, "%s: after byte %" PRIu64 ": %s", source->name, source->offset,
                    htslib_cause());
    *got = (size_t)size;
    source->drained = *got < wanted;
    bool cut = source->drained && source->kind != CHUNK_BLOCKS &&
               file->format.compression == bgzf && !file->fp.bgzf->last_block_eof;
    return cut ? source_missing_eof(source, error) : 0;
}

static int read_ahead(struct source *source, size_t wanted, struct error *error)
{
    kstring_t *ahead = &source->ahead;
    if (source->drained || ahead->l - source->ahead_start >= wanted)
        return 0;
    if (source->ahead_start) {
        ahead->l -= source->ahead_start;
        memmove(ahead->s, ahead->s + source->ahead_start, ahead->l);
        source->ahead_start = 0;
    }
    if (source->record)
        return decode_records(source, ahead, wanted, error);
    size_t got;
    if (ks_resize(ahead, wanted) < 0)
        return fail_memory(error);
    if (read_stream(source, (uint8_t *)ahead->s + ahead->l, wanted - ahead->l, &got, error))
        return -1;
    ahead->l += got;
    return 0;
}

int source_weigh(struct source *source, uint64_t enough, uint64_t *size, struct error *error)
{
    if (source->fastq) {
        *size = fastq_weigh(source->fastq);
        return 0;
    }
    if (shard_is_stretch(source)) {
        *size = source->shard_size;
        return 0;
    }
    if (source->several)
        return weigh_several(source, enough, size, error);
    if (source->options->header_only || source->pick) {
        *size = source->pick ? weigh_regions(source) : 0;
        return 0;
    }
    if (source->file_size < 0 && read_ahead(source, enough, error))
        return -1;
    *size = source->file_size >= 0 ? (uint64_t)source->file_size
            : source->drained      ? source->ahead.l
                                   : UINT64_MAX;
    return 0;
}

uint64_t source_bytes_read(const struct source *source)
{
    const htsFile *file = source->file;
    if (source->fastq)
        return fastq_weight_read(source->fastq);
    if (source->several)
        return bytes_read_of_several(source->several);
    if (source->query || source->file_size < 0)
        return 0;
    if (source->descriptor >= 0)
        return source->offset;
    return (uint64_t)htell(file->is_cram   ? cram_fd_get_fp(file->fp.cram)
                           : file->is_bgzf ? file->fp.bgzf->fp
                                           : file->fp.hfile);
}

void source_prefetch(const struct source *source, uint64_t most, const _Atomic bool *stop)
{
    /* Linux cuts a larger request down to what the disk takes at once. */
    enum { PIECE = 512 << 10 };
    if (source->descriptor < 0 || source->query)
        return;
    uint64_t end = MIN_OF(source->offset + most, (uint64_t)source->file_size);
    for (uint64_t at = source->offset; at < end && !*stop; at += PIECE)
        posix_fadvise(source->descriptor, (off_t)at, PIECE, POSIX_FADV_WILLNEED);
}

int source_take(struct source *source, uint8_t *to, size_t wanted, size_t *taken,
                struct error *error)
{
    if (source->descriptor >= 0) {
        *taken = MIN_OF(wanted, (uint64_t)source->file_size - source->offset);
        if (source_read_at(source, to, *taken, source->offset, error))
            return -1;
    } else {
        if (source->record && read_ahead(source, wanted, error))
            return -1;
        size_t got = 0, held = MIN_OF(wanted, source->ahead.l - source->ahead_start);
        if (held)
            memcpy(to, source->ahead.s + source->ahead_start, held);
        source->ahead_start += held;
        if (held < wanted) {
            source->ahead_start = source->ahead.l = 0;
            if (!source->drained && read_stream(source, to + held, wanted - held, &got, error))
                return -1;
        }
        *taken = held + got;
    }
    source->offset += *taken;
    return 0;
}

int source_give_back(struct source *source, const uint8_t *bytes, size_t size, struct error *error)
{
    source->offset -= size;
    if (source->descriptor >= 0)
        return 0;
    if (source->ahead.l)
        source->ahead_start -= size;
    else if (kputsn((const char *)bytes, size, &source->ahead) < 0)
        return fail_memory(error);
    return 0;
}
