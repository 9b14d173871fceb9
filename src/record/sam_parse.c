/* With htslib's parser alone, SAM to uncompressed BAM takes 1.6 times the CPU time.
 *
 * The functions here return false at anything irregular. They never move past the line's end, but
 * may read and write a little beyond where they stop. */
#include "record/cigar.h"
#include "record/letters.h"
#include "record/sam.h"

#define STEP static inline __attribute__((always_inline))

struct cursor {
    const uint8_t *at;
    uint8_t *to;
};

typedef uint64_t word_vector __attribute__((vector_size(16)));

STEP bool skip(struct cursor *c, uint8_t expected)
{
    bool found = *c->at == expected;
    c->at += found;
    return found;
}

/* Copies up to the next control character, adds a NUL, and returns the length. */
STEP size_t copy_text(struct cursor *c)
{
    const uint64_t ones = 0x0101010101010101;
    size_t length = 0;
    for (uint64_t controls = 0; !controls;) {
        uint64_t word = load_u64(c->at + length);
        memcpy(c->to + length, &word, sizeof word);
        controls = (word - ' ' * ones) & ~word & ones << 7;
        length += controls ? (size_t)trailing_zeros(controls) / 8 : sizeof word;
    }
    c->at += length;
    c->to += length;
    *c->to++ = '\0';
    return length;
}

STEP bool read_unsigned(struct cursor *c, int64_t most, int64_t *number)
{
    const uint8_t *first = c->at;
    uint64_t value = 0;
    for (uint32_t digit; (digit = (uint32_t)*c->at - '0') < 10; c->at++)
        value = 10 * value + digit;
    *number = (int64_t)value;
    return c->at > first && c->at - first <= 10 && *number <= most;
}

STEP bool read_number(struct cursor *c, int64_t least, int64_t most, int64_t *number)
{
    bool negative = least < 0 && skip(c, '-');
    if (!read_unsigned(c, negative ? -least : most, number))
        return false;
    *number = negative ? -*number : *number;
    return *number || !negative;
}

STEP bool read_field(struct cursor *c, int64_t most, int64_t *number)
{
    return read_unsigned(c, most, number) && skip(c, '\t');
}

/* A contig and a position. `same` is the contig that = stands for. */
STEP bool read_place(struct sam_parser *parser, struct cursor *c, int32_t same, uint8_t *place)
{
    struct cursor name = *c;
    uint32_t length = (uint32_t)copy_text(&name);
    int32_t contig = *c->at == '=' ? same : -1;
    if (length != 1 || (*c->at != '*' && *c->at != '=')) {
        if (!parser->name || length != parser->name_length ||
            memcmp(c->at, parser->name, length) != 0)
            *parser = (struct sam_parser){parser->header, parser->end, c->at, length,
                                          sam_hdr_name2tid(parser->header, (char *)c->to)};
        if ((contig = parser->contig) < 0)
            return false;
    }
    int64_t position;
    c->at = name.at;
    if (contig < -1 || !skip(c, '\t') || !read_field(c, INT32_MAX, &position))
        return false;
    store_u32(place, (uint32_t)contig);
    store_u32(place + 4, (uint32_t)(position - 1));
    return position > 0 || contig < 0;
}

STEP bool read_cigar(struct cursor *c, uint32_t *count, int64_t *n_bases, int64_t *span)
{
    if (skip(c, '*'))
        return skip(c, '\t');
    do {
        int64_t length;
        if (!read_unsigned(c, UINT32_MAX >> BAM_CIGAR_SHIFT, &length) ||
            bam_cigar_table[*c->at] < 0)
            return false;
        uint32_t op = (uint32_t)bam_cigar_table[*c->at++];
        store_u32(c->to, bam_cigar_gen((uint32_t)length, op));
        c->to += 4;
        *n_bases += op_takes_bases(op) ? length : 0;
        *span += op_takes_reference(op) ? length : 0;
    } while (++*count <= UINT16_MAX && !skip(c, '\t'));
    return *count <= UINT16_MAX;
}

STEP bool pack_sixteen(const uint8_t *letters, uint8_t *to)
{
    text_vector codes = usual_codes(*(const text_vector *)letters);
    word_vector others = (word_vector)(codes == 0);
    put_sixteen_bases(to, codes);
    return !(others[0] | others[1]);
}

/* Returns how many there are. */
STEP size_t read_bases(struct cursor *c)
{
    const uint8_t *letters = c->at;
    size_t count = 0;
    if (letters[0] == '*' && letters[1] == '\t') {
        c->at++;
        return 0;
    }
    for (bool more = true; more;) {
        while (pack_sixteen(letters + count, c->to + count / 2))
            count += 16;
        for (size_t end = count + 16; count < end && (more = letters[count] >= ' '); count++)
            put_base(c->to, (uint32_t)count, code_of_letter(letters[count]));
    }
    c->at += count;
    c->to += (count + 1) / 2;
    return count;
}

STEP bool read_qualities(struct cursor *c, size_t length, const uint8_t *end)
{
    uint8_t *to = c->to, seen = 0;
    c->to += length;
    if (c->at[0] == '*' && c->at[1] < ' ') {
        memset(to, 0xff, length);
        return skip(c, '*');
    }
    if (length == 0 || length >= (size_t)(end - c->at))
        return false;
    text_vector all = {0};
    for (size_t at = 0; length >= sizeof all && at < length; at += sizeof all) {
        size_t from = MIN_OF(at, length - sizeof all);
        all |= *(text_vector *)(to + from) = *(const text_vector *)(c->at + from) - '!';
    }
    for (size_t at = 0; length < sizeof all && at < length; at++)
        seen |= to[at] = (uint8_t)(c->at[at] - '!');
    c->at += length;
    return !((((word_vector)all)[0] | ((word_vector)all)[1] | seen) & 0x8080808080808080);
}

STEP void put_value(struct cursor *c, uint32_t type, uint32_t bits)
{
    store_u32(c->to, bits);
    c->to += tag_type_size(type);
}

STEP bool read_float(struct cursor *c)
{
    char *end;
    if (*c->at <= ' ')
        return false;
    float value = (float)strtod((const char *)c->at, &end);
    c->to = mempcpy(c->to, &value, sizeof value);
    bool any = (uint8_t *)end > c->at;
    c->at = (uint8_t *)end;
    return any;
}

STEP bool read_array(struct cursor *c)
{
    uint8_t type = *c->at, *head = c->to;
    if (!type || !strchr("cCsSiI", type))
        return false;
    int64_t n_values = (int64_t)1 << 8 * MIN_OF(tag_type_size(type), 4),
            least = type >= 'a' ? -n_values / 2 : 0, number;
    uint32_t count = 0;
    c->at++;
    c->to += 5;
    for (; skip(c, ','); count++) {
        if (!read_number(c, least, least + n_values - 1, &number))
            return false;
        put_value(c, type, (uint32_t)number);
    }
    head[0] = type;
    store_u32(head + 1, count);
    return true;
}

STEP bool read_tag(struct cursor *c)
{
    const uint8_t *text = c->at;
    uint8_t *tag = c->to, type = text[3];
    int64_t number;
    if ((int8_t)text[0] <= ' ' || (int8_t)text[1] <= ' ' || text[2] != ':' || type <= ' ' ||
        text[4] != ':' || load_u16(text) == TAG_NAME('C', 'G'))
        return false;
    memcpy(tag, text, 2);
    tag[TAG_TYPE] = type;
    c->at += 5;
    c->to += TAG_VALUE;
    switch (type) {
    case 'i':
        if (!read_number(c, INT32_MIN, UINT32_MAX, &number))
            return false;
        tag[TAG_TYPE] = number >= 0 ? (uint8_t) "CSI"[(number > UINT8_MAX) + (number > UINT16_MAX)]
                                    : (uint8_t) "csi"[(number < INT8_MIN) + (number < INT16_MIN)];
        put_value(c, tag[TAG_TYPE], (uint32_t)number);
        return true;
    case 'Z':
        copy_text(c);
        return true;
    case 'A':
        return (int8_t)*c->at > ' ' && (*c->to++ = *c->at++);
    case 'f':
        return read_float(c);
    default:
        return type == 'B' && read_array(c);
    }
}

const uint8_t *parse_regular_line(struct sam_parser *parser, const uint8_t *line, kstring_t *out)
{
    enum { NO_CONTIG_YET = -2 };
    uint8_t *record = (uint8_t *)out->s + out->l;
    struct cursor c = {line, record + AT_NAME};
    int64_t flag, mapq, insert_size, n_bases = 0, span = 0;
    uint32_t n_cigar = 0;
    size_t name_length = copy_text(&c);
    /* A flag with a leading zero is octal or hexadecimal. */
    if (name_length == 0 || name_length >= UINT8_MAX || !skip(&c, '\t') ||
        (c.at[0] == '0' && c.at[1] != '\t') || !read_field(&c, UINT16_MAX, &flag) ||
        !read_place(parser, &c, NO_CONTIG_YET, record + AT_CONTIG) ||
        !read_field(&c, UINT8_MAX, &mapq) || !read_cigar(&c, &n_cigar, &n_bases, &span))
        return NULL;
    int32_t contig = load_i32(record + AT_CONTIG), position = load_i32(record + AT_POSITION);
    if ((!(flag & BAM_FUNMAP) && (contig < 0 || n_cigar == 0)) ||
        !read_place(parser, &c, contig, record + AT_MATE_CONTIG) ||
        !read_number(&c, INT32_MIN, INT32_MAX, &insert_size) || !skip(&c, '\t') || *c.at < ' ')
        return NULL;
    size_t length = read_bases(&c);
    if ((length && n_cigar && (int64_t)length != n_bases) || !skip(&c, '\t') ||
        !read_qualities(&c, length, parser->end))
        return NULL;
    while (skip(&c, '\t'))
        if (!read_tag(&c))
            return NULL;
    skip(&c, '\r');
    if (!skip(&c, '\n') || c.to - record > RECORD_MAX_SIZE)
        return NULL;
    span = flag & BAM_FUNMAP ? 1 : MAX_OF(span, 1);
    store_u32(record, (uint32_t)(c.to - record) - 4);
    record[AT_NAME_SIZE] = (uint8_t)(name_length + 1);
    record[AT_MAPQ] = (uint8_t)mapq;
    store_u16(record + AT_BIN, (uint32_t)hts_reg2bin(position, position + span, 14, 5));
    store_u16(record + AT_N_CIGAR, n_cigar);
    store_u16(record + AT_FLAG, (uint32_t)flag);
    store_u32(record + AT_LENGTH, (uint32_t)length);
    store_u32(record + AT_INSERT_SIZE, (uint32_t)insert_size);
    out->l += (size_t)(c.to - record);
    return c.at;
}
