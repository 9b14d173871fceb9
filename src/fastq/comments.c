/* A title's comment as tags. SAM's own, between tabs, stay what they are; the rest goes in CO. */
#include <ctype.h>

#include "base/htslib_errors.h"
#include "fastq/pack.h"
#include "record/tags.h"

static bool is_tag(const char *field, size_t size)
{
    return size >= 5 && isalpha((uint8_t)field[0]) && isalnum((uint8_t)field[1]) &&
           field[2] == ':' && field[3] && strchr("AifZHB", field[3]) && field[4] == ':';
}

/* htslib parses tags only as part of a line. */
static int parse_tags(struct packer *packer, size_t room, uint8_t **to, struct error *error)
{
    if ((!packer->parsed && !(packer->parsed = bam_init1())) ||
        ks_expand(&packer->scratch, BUFFER_PADDING))
        return fail_memory(error);
    if (sam_parse1(&packer->scratch, packer->packing->header, packer->parsed) < 0)
        return fail(error, "the tags in its title are malformed: %s", htslib_cause());
    size_t size = (size_t)bam_get_l_aux(packer->parsed);
    if (size > room)
        return fail(error, "the tags in its title are malformed: an array lacks values");
    *to = mempcpy(*to, bam_get_aux(packer->parsed), size);
    return 0;
}

int pack_comment(struct packer *packer, const char *comment, uint32_t size, uint8_t **to,
                 struct error *error)
{
    static const char blank_line[] = "*\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*";
    kstring_t *line = ks_clear(&packer->scratch);
    uint8_t *const text = *to + TAG_VALUE, *text_end = text;
    if (memchr(comment, '\0', size))
        return fail(error, "its title holds a NUL byte");
    if (ks_resize(line, sizeof blank_line + size + 2))
        return fail_memory(error);
    kputs(blank_line, line);
    for (const char *field = comment, *end = comment + size, *next; field < end; field = next + 1) {
        next = memchr(field, '\t', (size_t)(end - field));
        next = next ? next : end;
        size_t length = (size_t)(next - field);
        if (is_tag(field, length)) {
            kputc('\t', line);
            kputsn(field, length, line);
        } else if (length) {
            text_end = mempcpy(text_end, field, length);
            *text_end++ = ' ';
        }
    }
    if (text_end > text) {
        memcpy(*to, "COZ", TAG_VALUE);
        text_end[-1] = '\0';
        *to = text_end;
    }
    size_t tags_size = line->l - strlen(blank_line);
    return tags_size ? parse_tags(packer, COMMENT_GROWTH * tags_size, to, error) : 0;
}
