#include "io/header.h"

#include <errno.h>
#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <htslib/kstring.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/portable.h"
#include "io/htslib.h"

enum { LONGEST_HEADER = INT32_MAX, MOST_CONTIGS = 100000000, AT_TEXT_SIZE = 4, AT_TEXT = 8 };
enum { LONGEST_HEADER_LINE = 64 << 20, LONGEST_CRAM_HEADER = 1 << 30 };

static int fail_reading(const char *name, struct error *error)
{
    return fail(error, "%s: cannot read the header: %s", name, htslib_cause());
}

static int check_sizes(uint64_t text_size, uint64_t n_contigs, const char *name,
                       struct error *error)
{
    if (text_size > LONGEST_HEADER)
        return fail(error, "%s: the header's size of %" PRIu64 " bytes is past the limit of 2 GB",
                    name, text_size);
    if (n_contigs > MOST_CONTIGS)
        return fail(error, "%s: the header's %" PRIu64 " contigs are past the limit of %d", name,
                    n_contigs, MOST_CONTIGS);
    return 0;
}

/* htslib allocates whatever a BAM claims, so the claims in its first block are checked first. */
static int check_claims(BGZF *file, const char *name, struct error *error)
{
    if (bgzf_peek(file) < -1)
        return fail_reading(name, error);
    const uint8_t *block = file->uncompressed_block;
    uint64_t size = (uint64_t)file->block_length;
    uint64_t text_size = size >= AT_TEXT ? load_u32(block + AT_TEXT_SIZE) : 0;
    uint64_t at_count = AT_TEXT + text_size;
    return check_sizes(text_size, size >= at_count + 4 ? load_u32(block + at_count) : 0, name,
                       error);
}

/* In both of CRAM's codes for numbers, the first byte's leading ones count the bytes after it. */
enum number_code { ITF8 = 4, LTF8 = 8 };

static uint32_t take_number(const uint8_t **at, enum number_code code)
{
    const uint8_t *bytes = *at;
    int n_more = MIN_OF(8 - bit_width(bytes[0] ^ 0xffU), (int)code);
    uint32_t value = bytes[0] & 0xffU >> n_more;
    for (int i = 1; i <= n_more; i++)
        value = i == ITF8 ? value << 4 | (bytes[i] & 15) : value << 8 | bytes[i];
    *at += 1 + n_more;
    return value;
}

int header_check_cram(hFILE *stream, const htsFormat *format, const char *name, struct error *error)
{
    enum { AFTER_CONTAINER_SIZE = 30, MOST_LANDMARKS = 16 };
    uint8_t bytes[256] = {0};
    const uint8_t *at = bytes + AFTER_CONTAINER_SIZE;
    int version = format->version.major;
    if (hpeek(stream, bytes, sizeof bytes) < 0 || (version != 2 && version != 3))
        return 0;
    /* The container's contig, start, span, and counts of records, earlier ones, bases and blocks.
     */
    const enum number_code fields[] = {ITF8, ITF8, ITF8, ITF8, version == 3 ? LTF8 : ITF8,
                                       LTF8, ITF8};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        take_number(&at, fields[i]);
    uint32_t n_landmarks = take_number(&at, ITF8);
    if (n_landmarks > MOST_LANDMARKS)
        return 0;
    while (n_landmarks--)
        take_number(&at, ITF8);
    /* Its checksum, and the first block's method, type, ID and packed size. */
    at += (version == 3 ? 4 : 0) + 2;
    take_number(&at, ITF8);
    take_number(&at, ITF8);
    uint32_t size = take_number(&at, ITF8);
    if (size > LONGEST_CRAM_HEADER)
        return fail(error,
                    "%s: the header's size of %" PRIu32 " bytes is past CRAM's limit of 1 GB", name,
                    size);
    return 0;
}

/* The next byte, -1 at the end, or less for an error. */
static int peek_byte(htsFile *file)
{
    uint8_t byte;
    if (file->is_bgzf)
        return bgzf_peek(file->fp.bgzf);
    ssize_t size = hpeek(file->fp.hfile, &byte, 1);
    return size > 0 ? byte : (int)size - 1;
}

/* Takes the rest of a line, or a block's worth of it, once a byte has been peeked at. */
static ssize_t take_piece(htsFile *file, char *to)
{
    if (!file->is_bgzf)
        return hgetln(to, BGZF_MAX_BLOCK_SIZE, file->fp.hfile);
    BGZF *blocks = file->fp.bgzf;
    const char *start = (char *)blocks->uncompressed_block + blocks->block_offset;
    size_t size = (size_t)(blocks->block_length - blocks->block_offset);
    const char *end = memchr(start, '\n', size);
    return bgzf_read(blocks, to, end ? (size_t)(end + 1 - start) : size);
}

static int take_sam_header(htsFile *file, const char *name, kstring_t *text, struct error *error)
{
    uint64_t line = 1;
    for (size_t line_start = 0;;) {
        int next = peek_byte(file);
        if (next == -1 || (next >= 0 && next != '@' && text->l == line_start))
            return 0;
        if (ks_expand(text, BGZF_MAX_BLOCK_SIZE) < 0)
            return fail_memory(error);
        ssize_t size = next < 0 ? -1 : take_piece(file, text->s + text->l);
        if (size <= 0)
            return fail_reading(name, error);
        text->l += (size_t)size;
        if (text->l - line_start > LONGEST_HEADER_LINE)
            return fail(error, "%s: line %" PRIu64 ": longer than a header line's limit of %d MB",
                        name, line, LONGEST_HEADER_LINE >> 20);
        if (check_sizes(text->l, 0, name, error))
            return -1;
        if (text->s[text->l - 1] == '\n') {
            line_start = text->l;
            line++;
        }
    }
}

/* htslib would read a line of any length, so it is given a copy of the header's lines. */
static int copy_sam_header(htsFile *file, const char *name, struct draft *draft,
                           struct error *error)
{
    kstring_t text = KS_INITIALIZE;
    bool failed = take_sam_header(file, name, &text, error) || draft_open(draft, error);
    for (size_t at = 0; !failed && at < text.l;) {
        ssize_t size = pwrite(draft->descriptor, text.s + at, text.l - at, (off_t)at);
        failed = size < 0 && fail_reading(name, error);
        at += (size_t)size;
    }
    ks_free(&text);
    return failed ? -1 : 0;
}

static int read_sam_header(htsFile *file, const char *name, sam_hdr_t **header, struct error *error)
{
    struct draft draft = {0};
    int status = copy_sam_header(file, name, &draft, error);
    hFILE *stream = status ? NULL : hdopen(draft.descriptor, "r");
    htsFile *copy = stream ? hts_hopen(stream, file->fn, "r") : NULL;
    if (copy) {
        copy->format.format = sam; /* even if it is empty */
        if (!file->fn_aux || hts_set_fai_filename(copy, file->fn_aux) == 0)
            *header = sam_hdr_read(copy);
    }
    if (status == 0 && !*header)
        status = fail_reading(name, error);
    if (copy)
        hts_close(copy);
    else if (stream)
        hclose_abruptly(stream);
    else
        draft_close(&draft);
    return status;
}

int header_read(htsFile *file, const char *name, sam_hdr_t **header, struct error *error)
{
    errno = 0;
    *header = NULL;
    if (file->format.format == bam && check_claims(file->fp.bgzf, name, error))
        return -1;
    if (file->format.format == sam ? read_sam_header(file, name, header, error)
                                   : !(*header = sam_hdr_read(file)) && fail_reading(name, error))
        return -1;
    return check_sizes(sam_hdr_length(*header), (uint64_t)sam_hdr_nref(*header), name, error);
}

int header_parse(sam_hdr_t *header, const char *name, struct error *error)
{
    errno = 0;
    if (sam_hdr_count_lines(header, "HD") >= 0)
        return 0;
    return fail(error, "%s: cannot parse the header: %s", name, htslib_cause());
}

/* htslib takes time for every other read group to remove one, so the copy's text is edited before
 * it has been parsed. */
sam_hdr_t *header_with_read_groups(sam_hdr_t *header, const struct name_set *listed, bool keep)
{
    sam_hdr_t *copy = sam_hdr_count_lines(header, "RG") < 0 ? NULL : sam_hdr_dup(header);
    char *text = copy ? realloc(copy->text, copy->l_text + BUFFER_PADDING) : NULL;
    if (!text) {
        sam_hdr_destroy(copy);
        return NULL;
    }
    char *to = copy->text = text, *end = text + copy->l_text;
    memset(end, 0, BUFFER_PADDING);
    for (char *line = text, *next; line < end; line = next) {
        next = strchrnul(line, '\n');
        next += next < end;
        size_t size = (size_t)(next - line);
        const char *field = strncmp(line, "@RG\t", 4) == 0 ? memmem(line, size, "\tID:", 4) : NULL;
        if (!field || keep == (name_set_find(listed, (const uint8_t *)field + 4,
                                             (uint32_t)strcspn(field + 4, "\t\n")) != NOT_IN_SET))
            to = (char *)memmove(to, line, size) + size;
    }
    *to = '\0';
    copy->l_text = (size_t)(to - text);
    return copy;
}
