#include "record/bam1.h"

#include "record/cigar.h"

enum { MOST_CIGAR_OPS = UINT16_MAX, LONGEST_CIGAR_OP = (1 << 28) - 1, CIGAR_TAG_HEAD = 8 };

static bool fits_i32(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

static void pack_fixed_fields(const bam1_core_t *core, size_t size, uint32_t n_cigar, uint8_t *to)
{
    store_u32(to, (uint32_t)size - 4);
    store_u32(to + AT_CONTIG, (uint32_t)core->tid);
    store_u32(to + AT_POSITION, (uint32_t)core->pos);
    to[AT_NAME_SIZE] = (uint8_t)(core->l_qname - core->l_extranul);
    to[AT_MAPQ] = core->qual;
    store_u16(to + AT_BIN, core->bin);
    store_u16(to + AT_N_CIGAR, n_cigar);
    store_u16(to + AT_FLAG, core->flag);
    store_u32(to + AT_LENGTH, (uint32_t)core->l_qseq);
    store_u32(to + AT_MATE_CONTIG, (uint32_t)core->mtid);
    store_u32(to + AT_MATE_POSITION, (uint32_t)core->mpos);
    store_u32(to + AT_INSERT_SIZE, (uint32_t)core->isize);
}

int pack_bam1(const bam1_t *b, kstring_t *out, struct error *error)
{
    const bam1_core_t *core = &b->core;
    size_t name_size = (size_t)(core->l_qname - core->l_extranul);
    size_t cigar_size = 4 * (size_t)core->n_cigar;
    size_t rest_size = (size_t)b->l_data - core->l_qname - cigar_size;
    bool long_cigar = core->n_cigar > MOST_CIGAR_OPS;
    int64_t span = long_cigar ? bam_cigar2rlen((int)core->n_cigar, bam_get_cigar(b)) : 0;
    uint32_t placeholder[] = {bam_cigar_gen((uint32_t)core->l_qseq, BAM_CSOFT_CLIP),
                              bam_cigar_gen((uint32_t)span, BAM_CREF_SKIP)};
    size_t size = AT_NAME + name_size + cigar_size + rest_size +
                  (long_cigar ? sizeof placeholder + CIGAR_TAG_HEAD : 0);

    if (!fits_i32(core->pos) || !fits_i32(core->mpos) || !fits_i32(core->isize) ||
        span > LONGEST_CIGAR_OP)
        return fail(error, "a position is past the limit of %d", INT32_MAX);
    if (name_size > UINT8_MAX)
        return fail(error, "the name is longer than 254 characters");
    if (size > RECORD_MAX_SIZE)
        return fail(error, "the record is larger than the limit of %d MB", RECORD_MAX_SIZE >> 20);
    if (ks_expand(out, size) < 0)
        return fail_memory(error);

    uint8_t *to = (uint8_t *)out->s + out->l;
    out->l += size;
    pack_fixed_fields(core, size, long_cigar ? 2 : core->n_cigar, to);
    to = mempcpy(to + AT_NAME, b->data, name_size);
    if (long_cigar) {
        to = mempcpy(mempcpy(to, placeholder, sizeof placeholder), bam_get_seq(b), rest_size);
        store_u32(mempcpy(to, "CGBI", 4), core->n_cigar);
        memcpy(to + CIGAR_TAG_HEAD, bam_get_cigar(b), cigar_size);
    } else if (cigar_size + rest_size) {
        memcpy(to, bam_get_cigar(b), cigar_size + rest_size);
    }
    return 0;
}

int unpack_bam1(const struct record *r, bam1_t *b)
{
    size_t name_length = record_name_length(r), padded_name = round_up(name_length + 1, 4);
    size_t cigar_size = 4 * (size_t)r->n_cigar, most = (size_t)(r->end - r->start);
    if (b->m_data < most) {
        uint8_t *data = realloc(b->data, 2 * most);
        if (!data)
            return -1;
        b->data = data;
        b->m_data = (uint32_t)(2 * most);
    }
    b->core = (bam1_core_t){.pos = r->position,
                            .tid = r->contig,
                            .bin = (uint16_t)record_bin(r),
                            .qual = (uint8_t)r->mapq,
                            .l_extranul = (uint8_t)(padded_name - name_length - 1),
                            .flag = (uint16_t)r->flag,
                            .l_qname = (uint16_t)padded_name,
                            .n_cigar = r->n_cigar,
                            .l_qseq = (int32_t)r->length,
                            .mtid = r->mate_contig,
                            .mpos = r->mate_position,
                            .isize = r->insert_size};
    memset(mempcpy(b->data, r->name, name_length), 0, padded_name - name_length);
    uint8_t *to = mempcpy(b->data + padded_name, r->cigar, cigar_size);
    to = mempcpy(to, r->bases, (size_t)((r->cigar_tag ? r->cigar_tag : r->end) - r->bases));
    if (r->cigar_tag)
        to = mempcpy(to, r->cigar + cigar_size, (size_t)(r->end - r->cigar) - cigar_size);
    b->l_data = (int)(to - b->data);
    return 0;
}
