#include "report/summary.h"

#include <inttypes.h>

#include "report/flagstat.h"

static void put_count(FILE *out, const char *name, uint64_t count)
{
    fprintf(out, "%s\t%" PRIu64 "\n", name, count);
}

static void put_ratio(FILE *out, const char *name, uint64_t part, uint64_t whole)
{
    if (whole)
        fprintf(out, "%s\t%.6g\n", name, (double)part / (double)whole);
    else
        fprintf(out, "%s\tNA\n", name);
}

void write_summary(FILE *out, const struct tally *tally, const struct verdict_counts *verdicts)
{
    static const char *const sources[] = MISMATCH_SOURCE_NAMES;
    const struct totals *t = &tally->totals;
    uint64_t reads = count_class(tally->classes, 0, NOT_PRIMARY);
    uint64_t mapped = count_class(tally->classes, 0, NOT_PRIMARY | BAM_FUNMAP);
    uint64_t reverse = count_class(tally->classes, BAM_FREVERSE, NOT_PRIMARY | BAM_FUNMAP);
    fputs("metric\tvalue\n", out);
    put_count(out, "records", count_class(tally->classes, 0, 0));
    put_count(out, "reads", reads);
    put_count(out, "bases", t->bases);
    put_count(out, "mapped_reads", mapped);
    put_ratio(out, "mapped_fraction", mapped, reads);
    put_count(out, "forward_reads", mapped - reverse);
    put_count(out, "reverse_reads", reverse);
    put_ratio(out, "mean_mapq", t->mapq_sum, t->n_with_mapq);
    put_ratio(out, "mean_aligned_length", t->m + t->equal + t->unequal + t->inserted, t->n_aligned);
    put_count(out, "cigar_m_bases", t->m);
    put_count(out, "cigar_equal_bases", t->equal);
    put_count(out, "cigar_x_bases", t->unequal);
    put_count(out, "inserted_bases", t->inserted);
    put_count(out, "deleted_bases", t->deleted);
    put_count(out, "skipped_bases", t->skipped);
    put_count(out, "soft_clipped_bases", t->soft_clipped);
    put_count(out, "hard_clipped_bases", t->hard_clipped);
    put_count(out, "clipped_bases", t->clipped);
    put_count(out, "gap_openings", t->gaps);
    if (t->n_aligned && t->sources[FROM_NOWHERE] == t->n_aligned) {
        fputs("mismatches\tNA\nerrors\tNA\n", out);
    } else {
        put_count(out, "mismatches", t->mismatches);
        put_count(out, "errors", t->errors);
    }
    put_ratio(out, "identity", t->matches, t->matches + t->errors);
    for (int i = 0; i < FROM_NOWHERE; i++)
        fprintf(out, "reads_counted_from_%s\t%" PRIu64 "\n", sources[i], t->sources[i]);
    put_count(out, "reads_with_unknown_mismatches", t->sources[FROM_NOWHERE]);
    if (!verdicts)
        return;
    put_count(out, "input_records", records_judged(verdicts));
    for (int i = KEPT + 1; i < N_VERDICTS; i++)
        fprintf(out, "rejected_by_%s\t%" PRIu64 "\n", verdict_names[i], verdicts->of[i]);
    put_count(out, "kept_unchecked", verdicts->unchecked);
}
