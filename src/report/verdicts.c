#include "report/verdicts.h"

#include <inttypes.h>

enum { ROWS_IN_A_PART = 8192, LONGEST_NUMBERS = 256, IDENTITY_SCALE = 1000000 };

#define VERDICT_NAME(constant, name) name,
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

const char per_read_header[] =
    "name\tflag\tcontig\tposition\tmismatches\tinserted\tdeleted\tclipped\t"
    "errors\tidentity\tscore\tgain\tverdict\n";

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

/* To six places, rounded down, so that a read shown at a limit has passed it. */
static void put_identity(kstring_t *row, const struct error_counts *errors, bool counted)
{
    uint64_t columns = counted ? alignment_columns(errors) : 0;
    uint64_t scaled = columns ? errors->matches * (uint64_t)IDENTITY_SCALE / columns : 0;
    put_value(row, columns > 0, (int64_t)(scaled / IDENTITY_SCALE));
    if (!columns)
        return;
    size_t point = row->l;
    kputuw((unsigned)(IDENTITY_SCALE + scaled % IDENTITY_SCALE), row);
    row->s[point] = '.';
}

static int format_rows(void *context, size_t first, size_t end, kstring_t *row, struct error *error)
{
    const struct judged_batch *judged = context;
    for (size_t i = first; i < end; i++) {
        struct record r = batch_record(&judged->batch, (uint32_t)i);
        const struct measure *measure = &judged->measures[i];
        const struct error_counts *errors = &measure->errors;
        const char *contig = r.contig < 0 ? "*" : sam_hdr_tid2name(judged->header, r.contig);
        bool compared = measure->counted && errors->source != FROM_NOWHERE;
        if (ks_expand(row, r.name_size + strlen(contig) + LONGEST_NUMBERS) < 0)
            return fail_memory(error);
        put_text(row, (const char *)r.name, r.name_size);
        put_value(row, true, r.flag);
        kputc_('\t', row);
        put_text(row, contig, SIZE_MAX);
        put_value(row, true, (int64_t)r.position + 1);
        put_value(row, compared, errors->mismatches);
        put_value(row, measure->counted, errors->inserted);
        put_value(row, measure->counted, errors->deleted);
        put_value(row, measure->counted, errors->clipped);
        put_value(row, compared, (int64_t)total_errors(errors));
        put_identity(row, errors, measure->counted);
        put_value(row, measure->scored, measure->score);
        put_value(row, measure->scored, measure->score - measure->own_score);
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
