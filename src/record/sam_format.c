/* With htslib's formatter, BAM to SAM takes twice the CPU time. The functions here may write a
 * little past what they return. */
#include "record/cigar.h"
#include "record/sam.h"

/* A byte of an array can become a comma, a sign and three digits. */
enum { MOST_GROWTH = 5, FIXED_FIELDS_ROOM = 128 };

/* Eight digits at once, since a line has a dozen numbers. */
static inline uint8_t *put_unsigned(uint8_t *to, uint32_t number)
{
    enum { EIGHT_DIGITS = 100000000 };
    if (number < 10) {
        *to = (uint8_t)('0' + number);
        return to + 1;
    }
    uint32_t high = number / EIGHT_DIGITS, low = number % EIGHT_DIGITS;
    if (high >= 10)
        *to++ = (uint8_t)('0' + high / 10);
    if (high)
        *to++ = (uint8_t)('0' + high % 10);
    /* Halves the groups of digits within one word: two of four, four of two, eight of one. */
    uint64_t fours = low / 10000 | (uint64_t)(low % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    uint64_t digits = tens | (twos - 10 * tens) << 8;
    int n_zeros = high ? 0 : trailing_zeros(digits) / 8;
    digits = (digits | 0x3030303030303030) >> 8 * n_zeros;
    memcpy(to, &digits, sizeof digits);
    return to + 8 - n_zeros;
}

static inline uint8_t *put_field(uint8_t *to, uint8_t separator, int64_t number)
{
    to[0] = separator;
    to[1] = '-';
    return put_unsigned(to + 1 + (number < 0), (uint32_t)(number < 0 ? -number : number));
}

static inline uint8_t *put_text(uint8_t *to, const uint8_t *from, uint32_t length, uint8_t added)
{
    for (uint32_t at = 0; at < length; at += sizeof(text_vector))
        *(text_vector *)(to + at) = *(const text_vector *)(from + at) + added;
    return to + length;
}

#define WITH_SECOND(first)                                                                \
    first "=" first "A" first "C" first "M" first "G" first "R" first "S" first "V" first \
          "T" first "W" first "Y" first "H" first "K" first "D" first "B" first "N"

static uint8_t *put_bases(uint8_t *to, const uint8_t *bases, uint32_t length)
{
    static const char pairs[] = WITH_SECOND("=") WITH_SECOND("A") WITH_SECOND("C") WITH_SECOND("M")
        WITH_SECOND("G") WITH_SECOND("R") WITH_SECOND("S") WITH_SECOND("V") WITH_SECOND("T")
            WITH_SECOND("W") WITH_SECOND("Y") WITH_SECOND("H") WITH_SECOND("K") WITH_SECOND("D")
                WITH_SECOND("B") WITH_SECOND("N");
    for (size_t at = 0; at < length; at += 16) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            memcpy(to + at + 2 * i, pairs + 2 * (size_t)bases[at / 2 + i], 2);
    }
    return to + length;
}

static uint8_t *put_star_unless(uint8_t *to, bool present)
{
    to[0] = '\t';
    to[1] = '*';
    return to + 1 + !present;
}

static uint8_t *put_fields(uint8_t *to, const struct record *r, const char *contig,
                           const char *mate_contig)
{
    to = put_text(to, r->name, record_name_length(r), 0);
    to = put_field(to, '\t', r->flag);
    *to++ = '\t';
    to = put_field((uint8_t *)stpcpy((char *)to, contig), '\t', (int64_t)r->position + 1);
    to = put_star_unless(put_field(to, '\t', r->mapq), r->n_cigar);
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);) {
        to = put_unsigned(to, walk.length);
        *to++ = (uint8_t)bam_cigar_opchr(walk.op);
    }
    *to++ = '\t';
    to = put_field((uint8_t *)stpcpy((char *)to, mate_contig), '\t', (int64_t)r->mate_position + 1);
    to = put_field(to, '\t', r->insert_size);
    to = put_bases(put_star_unless(to, r->length), r->bases, r->length);
    bool has_qualities = record_has_qualities(r);
    return put_text(put_star_unless(to, has_qualities), r->qualities, has_qualities ? r->length : 0,
                    '!');
}

/* NULL for what holds real numbers. */
static uint8_t *put_tag(uint8_t *to, const struct tag_walk *walk)
{
    const uint8_t *value = walk->tag + TAG_VALUE;
    uint8_t type = walk->tag[TAG_TYPE];
    int64_t number;
    memcpy(to, (uint8_t[]){walk->tag[0], walk->tag[1], ':', type, ':', *value}, 6);
    if (tag_integer(walk->tag, &number)) {
        to[3] = 'i';
        return put_field(to + 4, ':', number);
    }
    if (type == 'A')
        return to + 6;
    if (type == 'Z' || type == 'H')
        return put_text(to + 5, value, walk->size - TAG_VALUE - 1, 0);
    if (type != 'B' || !integer_at(value, *value, &number))
        return NULL;
    to += 6;
    uint32_t item_type = *value, step = tag_type_size(item_type);
    for (const uint8_t *item = value + 5;
         item < walk->tag + walk->size && integer_at(item, item_type, &number); item += step)
        to = put_field(to, ',', number);
    return to;
}

static uint8_t *room_for(kstring_t *text, size_t fixed, const uint8_t *from, const uint8_t *end)
{
    size_t most = fixed + MOST_GROWTH * (size_t)(end - from) + BUFFER_PADDING;
    return ks_expand(text, most) < 0 ? NULL : (uint8_t *)text->s + text->l;
}

int format_sam_line(const sam_hdr_t *header, const struct record *r, kstring_t *text,
                    struct error *error)
{
    const char *contig = r->contig < 0 ? "*" : header->target_name[r->contig];
    const char *mate_contig = r->mate_contig < 0            ? "*"
                              : r->mate_contig == r->contig ? "="
                                                            : header->target_name[r->mate_contig];
    uint8_t *to =
        room_for(text, FIXED_FIELDS_ROOM + strlen(contig) + strlen(mate_contig), r->start, r->end);
    if (!to)
        return fail_memory(error);
    to = put_fields(to, r, contig, mate_contig);
    struct tag_walk walk = tags_begin(r->tags, r->end);
    while (tags_next(&walk)) {
        if (walk.tag == r->cigar_tag)
            continue;
        *to++ = '\t';
        uint8_t *end = put_tag(to, &walk);
        if (!end) {
            text->l = (size_t)((char *)to - text->s);
            if (!sam_format_aux1(walk.tag, walk.tag[TAG_TYPE], walk.tag + TAG_VALUE, r->end, text))
                break;
            if (!(end = room_for(text, 0, walk.tag, r->end)))
                return fail_memory(error);
        }
        to = end;
    }
    /* Like htslib, this overlooks a few bytes after the last tag. */
    if (r->end - walk.tag > TAG_VALUE)
        return fail(error, "its tags are malformed");
    *to++ = '\n';
    text->l = (size_t)((char *)to - text->s);
    return 0;
}
