/* The passes that keep mates together and write records as FASTQ. */
#ifndef BAMSIFT_STAGE_FASTQ_H
#define BAMSIFT_STAGE_FASTQ_H

#include "record/fastq_tags.h"
#include "record/strands.h"
#include "stage/emit.h"

/* Mates that were read from FASTQ lie side by side, and share one fate. */
SHARED void judge_mates(const struct work *work, uint32_t pair)
{
    bool first_kept = work->verdicts[2 * pair] == KEPT;
    uint32_t passed = 2 * pair + !first_kept, failed = passed ^ 1;
    if (work->verdicts[passed] != KEPT || work->verdicts[failed] == KEPT)
        return;
    if (work->recipe.fastq_pairs == PAIRS_EITHER)
        set_failures(work, failed, 0);
    else
        add_failures(work, passed, RULE_BIT(RULE_MATE));
}

/* 1 or 2, or 0 for a read that is neither or both. */
SHARED uint32_t mate_number(const uint8_t *record)
{
    return load_u16(record + AT_FLAG) / BAM_FREAD1 % 4 % 3;
}

/* Whether record `index` is that mate, and the next one is its other. Names are terminated. */
SHARED bool begins_pair(const struct batch *batch, int64_t index, uint32_t mate)
{
    if (index < 0 || index + 1 >= batch->count)
        return false;
    const uint8_t *own = batch->bytes + batch->offsets[index];
    const uint8_t *next = batch->bytes + batch->offsets[index + 1];
    uint32_t size = own[AT_NAME_SIZE];
    if (mate_number(own) != mate || mate_number(next) != 3 - mate || size != next[AT_NAME_SIZE])
        return false;
    for (uint32_t at = 0; at < size; at += 8)
        if (name_word(own + AT_NAME, at, size) != name_word(next + AT_NAME, at, size))
            return false;
    return true;
}

/* A pair may also have its second read first, where neither read is in a pair the usual way. */
SHARED bool begins_swapped_pair(const struct batch *batch, int64_t index)
{
    return begins_pair(batch, index, 2) && !begins_pair(batch, index - 1, 1) &&
           !begins_pair(batch, index + 1, 1);
}

/* How many of the last records could yet be paired otherwise by the next batch. */
SHARED void count_unsettled(const struct work *work, uint32_t only)
{
    const struct batch *batch = &work->batch;
    int64_t last = (int64_t)batch->count - 1;
    (void)only;
    work->status->n_wanted = begins_pair(batch, last - 1, 1)        ? 0
                             : begins_swapped_pair(batch, last - 1) ? 2
                                                                    : 1;
}

/* Chooses the outlet of the batch's place `index`, and the record that goes there. */
SHARED void direct_record(const struct work *work, uint32_t index)
{
    const struct batch *batch = &work->batch;
    const struct spelling *spelling = &work->spelling;
    uint32_t mate = mate_number(batch->bytes + batch->offsets[index]), record = index;
    uint32_t outlet = spelling->lone_outlets[mate != 0];
    if (spelling->from_text || (mate && begins_pair(batch, (int64_t)index - (mate == 2), 1))) {
        outlet = spelling->mate_outlets[mate == 2];
    } else if (mate && begins_swapped_pair(batch, (int64_t)index - (mate == 1))) {
        outlet = spelling->mate_outlets[mate == 1];
        record = mate == 1 ? index - 1 : index + 1;
    }
    if (outlet == OUTLET_NONE)
        raise_fault(work, index, FAULT_NO_MATE);
    spelling->outlets[index] = (uint8_t)outlet;
    spelling->offsets[index] = batch->offsets[record];
    if (outlet == OUTLET_LATER)
        count_one(&work->status->n_wanted);
}

/* These two list the records that must wait for their mates. */

SHARED void size_waiting(const struct work *work, uint32_t index)
{
    work->places[index] = work->spelling.outlets[index] == OUTLET_LATER;
}

SHARED void list_waiting(const struct work *work, uint32_t index)
{
    if (work->spelling.outlets[index] == OUTLET_LATER)
        work->output.offsets[work->places[index]] = work->batch.offsets[index];
}

/* A rejected record's reasons go at the end of its title, as a tag in SAM's form. */
SHARED void spell_kept_text(struct writer *out, const uint8_t *tag, rule_set reasons, uint32_t lane,
                            uint32_t lanes)
{
    const uint8_t *text = tag + TEXT_TAG_HEAD, *rest = text;
    if (reasons) {
        while (*rest != '\n' && (*rest != '\r' || rest[1] != '\n'))
            rest++;
        write_span(out, text, rest, lane, lanes);
        for (const char *letter = "\tyr:Z:"; *letter; letter++)
            write_byte(out, (uint8_t)*letter);
        write_rule_names(out, reasons);
    }
    write_span(out, rest, text + load_u32(tag + TAG_VALUE + 1), lane, lanes);
}

/* htslib writes the complement of = as !. */
SHARED uint8_t letter_of_code(uint32_t code, bool reverse)
{
    return (uint8_t)(code ? "=ACMGRSVTWYHKDBN"[code] : reverse ? '!' : '=');
}

/* The letters of eight bases, the first in the lowest byte; 0 unless all are A, C, G or T. */
SHARED uint64_t definite_letters(uint32_t bases)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t codes = ((uint64_t)bases << 16 | bases) & 0x0000ffff0000ffff;
    codes = (codes << 8 | codes) & 0x00ff00ff00ff00ff;
    codes = swap_bytes(codes << 4 | codes);
    uint64_t a = codes & ones, c = codes >> 1 & ones, g = codes >> 2 & ones, t = codes >> 3 & ones;
    return a + c + g + t == ones ? a * 'A' + c * 'C' + g * 'G' + t * 'T' : 0;
}

SHARED void store_eight(uint8_t *to, uint64_t bytes)
{
    store_u32(to, (uint32_t)bytes);
    store_u32(to + 4, (uint32_t)(bytes >> 32));
}

/* In the orientation that it was sequenced in, eight bases at a time. */
SHARED void spell_read(uint8_t *to, const struct record *r, bool reverse, uint32_t lane,
                       uint32_t lanes)
{
    const uint64_t ones = 0x0101010101010101;
    const uint32_t length = r->length;
    const bool known = record_has_qualities(r);
    for (uint32_t at = 8 * lane; at < length; at += 8 * lanes) {
        uint32_t count = MIN_OF(length - at, 8);
        uint32_t bases = (uint32_t)(strand_bases(r->bases, length, reverse, at) >> 32);
        uint64_t letters = definite_letters(bases);
        uint64_t scores = reverse ? swap_bytes(load_u64(r->qualities + length - at - 8))
                                  : load_u64(r->qualities + at);
        /* No byte may carry into the next. */
        scores = known ? ((scores & 0x7f * ones) + 33 * ones) ^ (scores & 0x80 * ones) : 'B' * ones;
        if (letters && count == 8) {
            store_eight(to + at, letters);
            store_eight(to + length + 3 + at, scores);
            continue;
        }
        for (uint32_t i = 0; i < count; i++) {
            to[at + i] = letter_of_code(bases >> (28 - 4 * i) & 15, reverse);
            to[length + 3 + at + i] = (uint8_t)(scores >> 8 * i);
        }
    }
    to[length] = to[length + 2] = to[2 * length + 3] = '\n';
    to[length + 1] = '+';
}

/* Returns the size of the text, and writes it unless `to` is NULL. */
SHARED uint64_t write_as_fastq(const struct work *work, uint32_t index, uint8_t *to, uint32_t lane,
                               uint32_t lanes)
{
    struct record r = batch_record(&work->batch, index);
    struct writer out = {to, 0};
    if (work->spelling.from_text) {
        bool with_reasons = work->emits_rejects && work->recipe.edits.gives_reasons;
        spell_kept_text(&out, tag_find(r.tags, r.end, TAG_TEXT),
                        with_reasons ? work->failures[index] & ~UNCHECKED : 0, lane, lanes);
        return out.size;
    }
    write_byte(&out, '@');
    write_span(&out, r.name, r.name + record_name_length(&r), lane, lanes);
    if (work->spelling.numbers_mates && (r.flag & BAM_FPAIRED) && mate_number(r.start)) {
        write_byte(&out, '/');
        write_byte(&out, '0' + mate_number(r.start));
    }
    write_byte(&out, '\n');
    if (to && (r.flag & BAM_FREVERSE))
        spell_read(to + out.size, &r, true, lane, lanes);
    else if (to)
        spell_read(to + out.size, &r, false, lane, lanes);
    return out.size + 2 * (uint64_t)r.length + 4;
}

SHARED bool is_spelt(const struct work *work, uint32_t index)
{
    return work->emits_rejects ? work->verdicts[index] != KEPT
                               : work->spelling.outlets[index] == work->spelling.outlet;
}

SHARED void size_spelling(const struct work *work, uint32_t index)
{
    work->places[index] = is_spelt(work, index)
                              ? (uint64_t)1 << PLACE_SHIFT | write_as_fastq(work, index, NULL, 0, 1)
                              : 0;
}

SHARED void spell_record(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    if (is_spelt(work, index))
        write_as_fastq(work, index, take_place(work, work->places[index], lane), lane, lanes);
}

#endif
