#include "report/verdicts.h"

#include <inttypes.h>

enum {
    ROWS_IN_A_PART = 8192,
    LONGEST_NUMBERS = 256,
    IDENTITY_SCALE = 1000000,
    QUALITY_SCALE = 100
};

#define VERDICT_NAME(constant, name, traits) name,
const char *const verdict_names[N_VERDICTS] = {FOR_EACH_VERDICT(VERDICT_NAME)};

uint64_t records_judged(const struct verdict_counts *counts)
{
    uint64_t total = 0;
    for (int i = 0; i < N_VERDICTS; i++)
        total += counts->of[i];
    return total;
}

void write_count(FILE *out, const struct verdict_counts *counts)
{
    fprintf(out, "%" PRIu64 "\n", counts->of[KEPT]);
}

void write_json_counts(FILE *out, const struct verdict_counts *counts)
{
    uint64_t total = records_judged(counts), kept = counts->of[KEPT];
    fprintf(out,
            "{\n    \"records_processed\" : %" PRIu64
            ",\n    \"records_filter_accepted\" : %" PRIu64
            ",\n    \"records_filter_rejected\" : %" PRIu64 "\n}\n",
            total, kept, total - kept);
}

const char *per_read_header(bool of_fastq)
{
    return of_fastq
               ? "name\tflag\tcontig\tposition\tlength\tmean_quality\tn_bases\tscore\tverdict\n"
               : "name\tflag\tcontig\tposition\tmismatches\tinserted\tdeleted\tclipped\t"
                 "errors\tidentity\tscore\tgain\tverdict\n";
}

/* The row's room is reserved first, so none of these can fail. */

/* A tab or line break in a name must not break the table. */
static void put_text(kstring_t *row, const char *text, size_t most)
{
    for (size_t i = 0; i < most && text[i]; i++)
        row->s[row->l++] = (char)((unsigned char)text[i] < ' ' ? '?' : text[i]);
}

static void put_value(kstring_t *row, bool known, int64_t value)
{
    kputc_('\t', row);
    if (known)
        kputll(value, row);
    else
        kputsn_("NA", 2, row);
}

/* Rounded down, so that a read shown at a limit has passed it. `scale` is a power of ten. */
static void put_decimal(kstring_t *row, uint64_t part, uint64_t whole, uint32_t scale)
{
    uint64_t scaled = whole ? part * scale / whole : 0;
    put_value(row, whole > 0, (int64_t)(scaled / scale));
    if (!whole)
        return;
    size_t point = row->l;
    kputuw((unsigned)(scale + scaled % scale), row);
    row->s[point] = '.';
}

static void put_alignment_values(kstring_t *row, const struct measure *measure, bool screened)
{
    const struct error_counts *errors = &measure->errors;
    bool compared = measure->counted && errors->source != FROM_NOWHERE;
    put_value(row, compared, errors->mismatches);
    put_value(row, measure->counted, errors->inserted);
    put_value(row, measure->counted, errors->deleted);
    put_value(row, measure->counted, errors->clipped);
    put_value(row, compared, (int64_t)total_errors(errors));
    put_decimal(row, errors->matches, measure->counted ? alignment_columns(errors) : 0,
                IDENTITY_SCALE);
    put_value(row, measure->scored, measure->score);
    put_value(row, measure->scored && !screened, measure->score - measure->own_score);
}

static void put_read_values(kstring_t *row, const struct record *r, const struct measure *measure)
{
    put_value(row, true, r->length);
    put_decimal(row, sum_bytes(r->qualities, r->length), r->length, QUALITY_SCALE);
    put_value(row, true, count_n_bases(r));
    put_value(row, measure->scored, measure->score);
}

static int format_rows(void *context, size_t first, size_t end, kstring_t *row, struct error *error)
{
    const struct judged_batch *judged = context;
    for (size_t i = first; i < end; i++) {
        struct record r = batch_record(&judged->batch, (uint32_t)i);
        const char *contig = r.contig < 0 ? "*" : sam_hdr_tid2name(judged->header, r.contig);
        if (judged->of_fastq && judged->hits && judged->hits[i] >= 0)
            contig = judged->screen->names[judged->hits[i]];
        uint32_t length;
        const uint8_t *name = whole_name(&r, &length);
        if (ks_expand(row, length + strlen(contig) + LONGEST_NUMBERS) < 0)
            return fail_memory(error);
        put_text(row, (const char *)name, length);
        put_value(row, true, r.flag);
        kputc_('\t', row);
        put_text(row, contig, SIZE_MAX);
        put_value(row, true, (int64_t)r.position + 1);
        if (judged->of_fastq)
            put_read_values(row, &r, &judged->measures[i]);
        else
            put_alignment_values(row, &judged->measures[i], judged->hits);
        kputc_('\t', row);
        put_text(row, verdict_names[judged->verdicts[i]], SIZE_MAX);
        kputc_('\n', row);
    }
    return 0;
}

int format_per_read(struct judged_batch *judged, struct team *team, struct parts *rows,
                    struct error *error)
{
    return parts_make(rows, team, judged->batch.count, ROWS_IN_A_PART, format_rows, judged, error);
}
