#include "fastq/pack.h"

#include <ctype.h>

#include "record/fastq_tags.h"
#include "record/letters.h"

enum { WIDTH = 16, UNPLACED_BIN = 4680, HIGHEST_LETTER = '~', MOST_BREAKS_ADDED = 4 };
enum { MATE_FLAGS = BAM_FPAIRED | BAM_FUNMAP | BAM_FMUNMAP };

typedef uint8_t bytes __attribute__((vector_size(WIDTH)));

static inline bytes load_bytes(const void *at)
{
    bytes loaded;
    memcpy(&loaded, at, WIDTH);
    return loaded;
}

static inline bytes first_lanes(uint32_t count)
{
    static const uint8_t edge[2 * WIDTH] = {[0 ... WIDTH - 1] = 0xff};
    return load_bytes(edge + WIDTH - MIN_OF(count, WIDTH));
}

static inline uint32_t first_set_lane(bytes mask)
{
    uint64_t halves[2];
    memcpy(halves, &mask, WIDTH);
    return halves[0]   ? (uint32_t)trailing_zeros(halves[0]) / 8
           : halves[1] ? 8 + (uint32_t)trailing_zeros(halves[1]) / 8
                       : WIDTH;
}

static uint32_t word_length(const char *text, uint32_t most)
{
    for (uint32_t at = 0; at < most; at += WIDTH) {
        uint32_t lane = first_set_lane((bytes)(load_bytes(text + at) <= ' '));
        if (lane < WIDTH)
            return MIN_OF(at + lane, most);
    }
    return most;
}

static bool ends_with_mate(const struct read *read, const char *separators)
{
    const char *end = read->name + read->name_length;
    return read->name_length > 2 && (end[-1] == '1' || end[-1] == '2') &&
           strchr(separators, end[-2]);
}

struct read name_read(const char *text, const struct frame *frame)
{
    struct read read = {text, frame, text + frame->start + 1, .flag = BAM_FUNMAP};
    read.name_length = word_length(read.name, frame->title_size - 1);
    read.comment = read.name_length + 1;
    if (ends_with_mate(&read, "/")) {
        read.flag = MATE_FLAGS | (read.name[read.name_length - 1] == '1' ? BAM_FREAD1 : BAM_FREAD2);
        read.name_length -= 2;
    }
    return read;
}

/* Archives also tell mates apart by .1 and .2, which only the two names together can show. */
bool name_mates(struct read mates[2])
{
    uint32_t length = mates[0].name_length;
    if (length != mates[1].name_length)
        return false;
    if (memcmp(mates[0].name, mates[1].name, length) != 0) {
        if (!ends_with_mate(&mates[0], "._") || mates[0].name[length - 1] != '1' ||
            mates[1].name[length - 1] != '2' ||
            memcmp(mates[0].name, mates[1].name, length - 1) != 0)
            return false;
        mates[0].name_length = mates[1].name_length = length - 2;
    }
    mates[0].flag = MATE_FLAGS | BAM_FREAD1;
    mates[1].flag = MATE_FLAGS | BAM_FREAD2;
    return true;
}

uint64_t most_packed_size(const struct packing *packing, const struct frame *frame)
{
    uint64_t title = frame->title_size, length = frame->length;
    return AT_NAME + title + 1 + (length + 1) / 2 + length +
           (title > LONGEST_BAM_NAME ? TAG_VALUE + LONGEST_BAM_NAME + 1 : 0) +
           (packing->keeps_text ? TEXT_TAG_HEAD + frame->end - frame->start + MOST_BREAKS_ADDED
                                : 0) +
           (packing->keeps_comments ? COMMENT_GROWTH * title + COMMENT_EXTRA : 0);
}

/* False if there is anything but A, C, G, T and N. */
static bool pack_usual_bases(const char *letters, uint32_t length, uint8_t *to)
{
    bytes strange = {0};
    for (uint32_t at = 0; at < length; at += WIDTH) {
        bytes codes = usual_codes(load_bytes(letters + at)), present = first_lanes(length - at);
        strange |= (bytes)(codes == 0) & present;
        put_sixteen_bases(to + at / 2, codes & present);
    }
    return first_set_lane(strange) == WIDTH;
}

static int pack_bases(const char *letters, uint32_t length, uint8_t *to, struct error *error)
{
    if (pack_usual_bases(letters, length, to))
        return 0;
    for (uint32_t i = 0; i < length; i++) {
        uint8_t letter = (uint8_t)letters[i];
        if (!is_base_letter(letter))
            return fail(error,
                        isgraph(letter) ? "its sequence has a %c, which is not a base"
                                        : "its sequence has a byte %d, which is not a base",
                        letter);
        put_base(to, i, code_of_letter(letter));
    }
    return 0;
}

static int pack_qualities(const char *letters, uint32_t length, uint8_t zero, uint8_t *to,
                          struct error *error)
{
    const uint8_t highest = HIGHEST_LETTER - zero;
    bytes strange = {0};
    for (uint32_t at = 0; at < length; at += WIDTH) {
        bytes qualities = load_bytes(letters + at) - zero;
        strange |= (bytes)(qualities > highest) & first_lanes(length - at);
        memcpy(to + at, &qualities, WIDTH);
    }
    if (first_set_lane(strange) == WIDTH)
        return 0;
    while (*to <= highest)
        to++;
    return fail(error, "it has a quality of byte %d, which Phred+%d does not allow",
                (uint8_t)(*to + zero), zero);
}

static uint8_t *pack_name(const struct read *read, uint8_t *to)
{
    uint32_t length = MIN_OF(read->name_length, LONGEST_BAM_NAME);
    memset(to, 0xff, AT_NAME);
    to[AT_NAME_SIZE] = (uint8_t)(MAX_OF(length, 1) + 1);
    to[AT_MAPQ] = 0;
    store_u16(to + AT_BIN, UNPLACED_BIN);
    store_u32(to + AT_N_CIGAR, read->flag << 16);
    store_u32(to + AT_LENGTH, read->frame->length);
    store_u32(to + AT_INSERT_SIZE, 0);
    to = length ? mempcpy(to + AT_NAME, read->name, length) : mempcpy(to + AT_NAME, "*", 1);
    *to = '\0';
    return to + 1;
}

/* The last record of a file gets the line breaks that it lacks, since others may come to follow. */
static uint8_t *pack_text(const struct read *read, uint8_t *tag)
{
    const struct frame *frame = read->frame;
    const char *text = read->text + frame->start;
    uint8_t *end = mempcpy(tag + TEXT_TAG_HEAD, text, frame->end - frame->start);
    for (int lacking = (end[-1] != '\n') + (frame->qualities == frame->end); lacking; lacking--) {
        if (read->text[frame->bases - 2] == '\r' && end[-1] != '\r')
            *end++ = '\r';
        *end++ = '\n';
    }
    store_u32(tag, TAG_TEXT | 'B' << 16 | (uint32_t)'C' << 24);
    store_u32(tag + TAG_VALUE + 1, (uint32_t)(end - tag - TEXT_TAG_HEAD));
    return end;
}

static int pack_tags(struct packer *packer, const struct read *read, uint8_t **to,
                     struct error *error)
{
    const struct frame *frame = read->frame;
    if (read->name_length > LONGEST_BAM_NAME) {
        if (packer->packing->for_htslib)
            return fail(error, "its name is longer than the %d characters that BAM allows",
                        LONGEST_BAM_NAME);
        store_u32(*to, TAG_LONG_NAME | 'Z' << 16);
        *to = mempcpy(*to + TAG_VALUE, read->name, read->name_length);
        *(*to)++ = '\0';
    }
    if (packer->packing->keeps_text)
        *to = pack_text(read, *to);
    if (!packer->packing->keeps_comments || read->comment + 1 >= frame->title_size)
        return 0;
    return pack_comment(packer, read->text + frame->start + read->comment + 1,
                        frame->title_size - read->comment - 1, to, error);
}

int pack_read(struct packer *packer, const struct read *read, uint8_t **to, struct error *error)
{
    const struct frame *frame = read->frame;
    const char *letters = read->text + frame->bases, *qualities = read->text + frame->qualities;
    uint32_t length = frame->length;
    if (frame->wrapped) {
        if (ks_resize(&packer->scratch, 2 * (size_t)length + BUFFER_PADDING))
            return fail_memory(error);
        unwrap_lines(letters, length, packer->scratch.s);
        unwrap_lines(qualities, length, packer->scratch.s + length);
        letters = packer->scratch.s;
        qualities = letters + length;
    }
    uint8_t *start = *to, *bases = pack_name(read, start);
    *to = bases + (length + 1) / 2 + length;
    if (pack_bases(letters, length, bases, error) ||
        pack_qualities(qualities, length, packer->packing->phred64 ? 64 : 33, *to - length,
                       error) ||
        pack_tags(packer, read, to, error))
        return -1;
    store_u32(start, (uint32_t)(*to - start) - 4);
    return 0;
}

void packer_free(struct packer *packer)
{
    ks_free(&packer->scratch);
    bam_destroy1(packer->parsed);
}
