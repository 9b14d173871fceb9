#include "fastq/file.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/streams.h"
#include "record/block.h"

/* ISA-L must find a member's header in one piece, and a block must fit as well. */
enum { RAW_SIZE = 1 << 20, RAW_LEAST = 2 * BLOCK_MAX_SIZE };

static const char corrupt[] = "the gzip data is corrupt";
static const char bad_checksum[] = "the gzip data is corrupt: its checksum does not match";

static bool begins_as_gzip(const uint8_t *bytes, size_t size)
{
    return size >= 2 && memcmp(bytes, BLOCK_EOF, 2) == 0;
}

static void begin_member(struct inflate_state *state)
{
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
}

bool begins_as_fastq(hFILE *stream)
{
    uint8_t bytes[2048];
    char text[256] = {0};
    ssize_t size = hpeek(stream, bytes, sizeof bytes);
    if (size <= 0)
        return false;
    if (begins_as_gzip(bytes, (size_t)size)) {
        struct inflate_state state;
        begin_member(&state);
        state.next_in = bytes;
        state.avail_in = (uint32_t)size;
        state.next_out = (uint8_t *)text;
        state.avail_out = sizeof text - 1;
        isal_inflate(&state);
    } else {
        memcpy(text, bytes, MIN_OF((size_t)size, sizeof text - 1));
    }
    return text[strspn(text, "\xef\xbb\xbf \t\r\n")] == '@';
}

static int fail_reading(const struct fastq_file *file, struct error *error)
{
    return fail(error, "%s: %s", file->name, strerror(errno));
}

int fastq_file_open(struct fastq_file *file, const char *path, hFILE *stream,
                    bool ignore_missing_eof, struct error *error)
{
    struct stat facts;
    uint8_t magic[2];
    bool named = strcmp(path, "-") != 0;
    *file = (struct fastq_file){.name = named ? path : "standard input",
                                .stream = stream,
                                .descriptor = -1,
                                .ignore_missing_eof = ignore_missing_eof};
    ssize_t size = stream ? hpeek(stream, magic, sizeof magic) : -1;
    if (size < 0)
        return fail_reading(file, error);
    bool regular = stat_input(path, &facts) && S_ISREG(facts.st_mode);
    file->size = regular ? (uint64_t)facts.st_size : UINT64_MAX;
    if (begins_as_gzip(magic, (size_t)size)) {
        file->coding = CODING_BLOCKS;
        file->gzip = malloc(sizeof *file->gzip);
        return !file->gzip || ks_resize(&file->raw, RAW_SIZE) ? fail_memory(error) : 0;
    }
    if (regular && named && (file->descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return fail_reading(file, error);
    return 0;
}

void fastq_file_close(struct fastq_file *file)
{
    if (!file->stream)
        return;
    hclose_abruptly(file->stream);
    if (file->descriptor >= 0)
        close(file->descriptor);
    ks_free(&file->raw);
    free(file->gzip);
}

static uint8_t *raw_bytes(const struct fastq_file *file)
{
    return (uint8_t *)file->raw.s + file->raw_start;
}

static uint32_t raw_left(const struct fastq_file *file)
{
    return (uint32_t)(file->raw.l - file->raw_start);
}

static int read_raw(struct fastq_file *file, uint32_t least, struct error *error)
{
    uint32_t left = raw_left(file);
    if (left >= least || file->drained)
        return 0;
    memmove(file->raw.s, raw_bytes(file), left);
    /* A pipe's writer may have to give the mates of all this before it can go on. */
    size_t full = file->size == UINT64_MAX ? 2 * RAW_LEAST : RAW_SIZE;
    ssize_t size = hread(file->stream, file->raw.s + left, full - left);
    if (size < 0)
        return fail_reading(file, error);
    file->raw_start = 0;
    file->raw.l = left + (size_t)size;
    file->drained = file->raw.l < full;
    return 0;
}

/* Zeros may pad a gzip file, as they do on tapes. */
static void start_member(struct fastq_file *file, struct segment *segment)
{
    if (*raw_bytes(file) == 0) {
        file->raw_start++;
    } else if (raw_left(file) > 1 && !begins_as_gzip(raw_bytes(file), raw_left(file))) {
        segment->damage = "something that is not gzip follows the gzip data";
    } else {
        begin_member(file->gzip);
        file->inside_member = true;
        file->lacks_eof_block = false;
    }
}

static void continue_member(struct fastq_file *file, struct segment *segment, size_t wanted)
{
    struct inflate_state *state = file->gzip;
    state->next_in = raw_bytes(file);
    state->avail_in = raw_left(file);
    state->next_out = (uint8_t *)segment->text.s + segment->text.l;
    state->avail_out = (uint32_t)(wanted - segment->text.l);
    int status = isal_inflate(state);
    segment->text.l = wanted - state->avail_out;
    file->raw_start = file->raw.l - state->avail_in;
    file->inside_member = state->block_state != ISAL_BLOCK_FINISH;
    if (status != ISAL_DECOMP_OK)
        segment->damage = status == ISAL_INCORRECT_CHECKSUM ? bad_checksum : corrupt;
    else if (file->inside_member && state->avail_out && !state->avail_in && file->drained)
        segment->damage = "the gzip data ends too early, so the input was cut short";
}

static int inflate_members(struct fastq_file *file, struct segment *segment, size_t wanted,
                           struct error *error)
{
    if (ks_resize(&segment->text, wanted + BUFFER_PADDING))
        return fail_memory(error);
    while (segment->text.l < wanted && !segment->damage && !segment->last) {
        if (read_raw(file, file->inside_member ? 1 : RAW_LEAST, error))
            return -1;
        if (file->inside_member)
            continue_member(file, segment, wanted);
        else if (raw_left(file))
            start_member(file, segment);
        else
            segment->last = true;
    }
    return 0;
}

/* From the first member that is not a whole BGZF block, the file is read as any gzip. */
static int take_blocks(struct fastq_file *file, struct segment *segment, size_t wanted,
                       struct error *error)
{
    segment->held = HELD_AS_BLOCKS;
    while (segment->text.l < wanted && segment->blocks.l < wanted) {
        struct block block;
        uint32_t size;
        if (read_raw(file, BLOCK_MAX_SIZE, error))
            return -1;
        if (frame_block(raw_bytes(file), raw_left(file), &block, &size) || size == 0) {
            file->coding = CODING_GZIP;
            break;
        }
        if (kputsn_(raw_bytes(file), size, &segment->blocks) < 0)
            return fail_memory(error);
        file->raw_start += size;
        file->lacks_eof_block = block.plain_size > 0;
        segment->text.l += block.plain_size;
    }
    return 0;
}

static int read_plain(struct fastq_file *file, struct segment *segment, size_t wanted,
                      struct error *error)
{
    if (file->descriptor >= 0) {
        segment->held = HELD_IN_FILE;
        segment->offset = file->offset;
        file->offset += segment->text.l = MIN_OF(wanted, file->size - file->offset);
    } else {
        if (ks_resize(&segment->text, wanted + BUFFER_PADDING))
            return fail_memory(error);
        ssize_t size = hread(file->stream, segment->text.s, wanted);
        if (size < 0)
            return fail_reading(file, error);
        segment->text.l = (size_t)size;
    }
    segment->last = segment->text.l < wanted;
    return 0;
}

int read_segment(struct fastq_file *file, struct segment *segment, size_t wanted,
                 struct error *error)
{
    segment->held = HELD_AS_TEXT;
    segment->text.l = segment->blocks.l = 0;
    segment->last = false;
    segment->damage = NULL;
    if ((file->coding == CODING_PLAIN    ? read_plain
         : file->coding == CODING_BLOCKS ? take_blocks
                                         : inflate_members)(file, segment, wanted, error))
        return -1;
    if (segment->last && file->lacks_eof_block && !file->ignore_missing_eof)
        segment->damage = MISSING_EOF_BLOCK;
    file->ended = segment->last || segment->damage;
    return 0;
}

static int inflate_blocks(struct segment *segment, struct error *error)
{
    if (!segment->inflater && !(segment->inflater = libdeflate_alloc_decompressor()))
        return fail_memory(error);
    segment->text.l = 0;
    for (uint32_t at = 0, size; at < segment->blocks.l; at += size) {
        const uint8_t *start = (uint8_t *)segment->blocks.s + at;
        struct block block;
        frame_block(start, (uint32_t)segment->blocks.l - at, &block, &size);
        enum block_fault fault = inflate_block(segment->inflater, start, &block,
                                               (uint8_t *)segment->text.s + segment->text.l);
        if (fault) {
            segment->damage = fault == BLOCK_BAD_CRC ? bad_checksum : corrupt;
            break;
        }
        segment->text.l += block.plain_size;
    }
    return 0;
}

int load_segment(const struct fastq_file *file, struct segment *segment, struct error *error)
{
    kstring_t *text = &segment->text;
    if (ks_resize(text, text->l + BUFFER_PADDING))
        return fail_memory(error);
    if (segment->held == HELD_AS_BLOCKS)
        return inflate_blocks(segment, error);
    for (size_t at = 0; segment->held == HELD_IN_FILE && at < text->l;) {
        ssize_t size =
            pread(file->descriptor, text->s + at, text->l - at, (off_t)(segment->offset + at));
        if (size <= 0)
            return size ? fail_reading(file, error)
                        : fail(error, "%s: the file shrank while it was being read", file->name);
        at += (size_t)size;
    }
    return 0;
}

void free_segment(struct segment *segment)
{
    ks_free(&segment->text);
    ks_free(&segment->blocks);
    libdeflate_free_decompressor(segment->inflater);
    free(segment->frames.frame);
    free(segment);
}
