#include "report/metrics.h"

#include <math.h>

static void put_known(json_t *metrics, const char *name, uint64_t count, bool known)
{
    json_object_set_new(metrics, name, known ? json_integer((json_int_t)count) : json_null());
}

void put_count(json_t *metrics, const char *name, uint64_t count)
{
    put_known(metrics, name, count, true);
}

void put_ratio(json_t *metrics, const char *name, uint64_t part, uint64_t whole)
{
    json_object_set_new(metrics, name,
                        whole ? json_real((double)part / (double)whole) : json_null());
}

static void add_reads(json_t *metrics, const struct measured *measured)
{
    const struct group_tally *t = measured->tally;
    put_count(metrics, "records", t->records);
    put_count(metrics, "reads", t->reads);
    put_count(metrics, "bases", t->bases);
    put_count(metrics, "mapped_reads", t->mapped);
    put_ratio(metrics, "mapped_fraction", t->mapped, t->reads);
    put_count(metrics, "forward_reads", t->mapped - t->reverse);
    put_count(metrics, "reverse_reads", t->reverse);
    put_count(metrics, "paired_reads", t->paired);
    put_ratio(metrics, "properly_paired_fraction", t->properly_paired, t->paired);
    put_known(metrics, "duplicate_reads", t->duplicates, measured->duplicates_known);
    put_ratio(metrics, "duplicate_rate", t->duplicates, measured->duplicates_known ? t->reads : 0);
    put_ratio(metrics, "mean_mapq", t->mapq_sum, t->n_with_mapq);
}

/* A record without SEQ has no length to count, unlike an empty read from FASTQ. */
static void add_lengths(json_t *metrics, const struct measured *measured)
{
    static const struct keyed_count none;
    const struct keyed_count *first = measured->lengths.count ? measured->lengths.items : &none,
                             *end = first + measured->lengths.count, *half = end;
    uint64_t bases = measured->tally->bases, reads = measured->tally->reads;
    if (first < end && first->key == 0 && !measured->knows_empty_reads)
        reads -= first++->count;
    reads = half == first || bases == 0 ? 0 : reads;
    for (uint64_t longer = 0; 2 * longer < bases && half > first; longer += half->key * half->count)
        half--;
    put_known(metrics, "min_length", reads ? first->key : 0, reads);
    put_ratio(metrics, "mean_length", bases, reads);
    put_known(metrics, "max_length", reads ? end[-1].key : 0, reads);
    put_known(metrics, "length_n50", bases ? half->key : 0, bases);
}

static void add_qualities(json_t *metrics, const struct group_tally *t)
{
    double count = (double)t->n_qualities, errors = ldexp((double)t->expected_errors, -ERROR_BITS);
    put_ratio(metrics, "gc_fraction", t->gc_bases, t->bases);
    put_count(metrics, "reads_without_qualities", t->n_without_qualities);
    put_ratio(metrics, "mean_quality", t->quality_sum, t->n_qualities);
    /* The arithmetic mean is never the lower, and stands in where errors are too rare to sum. */
    json_object_set_new(
        metrics, "mean_quality_by_error",
        t->n_qualities ? json_real(fmin(10 * log10(count / errors), (double)t->quality_sum / count))
                       : json_null());
    put_ratio(metrics, "q20_fraction", t->q20, t->n_qualities);
    put_ratio(metrics, "q30_fraction", t->q30, t->n_qualities);
}

static void add_inserts(json_t *metrics, const struct group_tally *t)
{
    uint64_t pairs = 0;
    uint32_t median = 0;
    for (int bin = 0; bin < INSERT_BINS; bin++)
        pairs += t->inserts[bin];
    for (uint64_t so_far = t->inserts[0]; 2 * so_far < pairs && median + 1 < INSERT_BINS;)
        so_far += t->inserts[++median];
    put_ratio(metrics, "mean_insert_size", t->insert_sum, pairs);
    put_known(metrics, "median_insert_size", scale_bin_start(insert_scale(), median), pairs);
}

static void add_cigars(json_t *metrics, const struct group_tally *t)
{
    uint64_t aligned = t->m + t->equal + t->unequal + t->inserted;
    put_ratio(metrics, "mean_aligned_length", aligned, t->n_aligned);
    put_count(metrics, "cigar_m_bases", t->m);
    put_count(metrics, "cigar_equal_bases", t->equal);
    put_count(metrics, "cigar_x_bases", t->unequal);
    put_count(metrics, "inserted_bases", t->inserted);
    put_count(metrics, "deleted_bases", t->deleted);
    put_count(metrics, "skipped_bases", t->skipped);
    put_count(metrics, "soft_clipped_bases", t->soft_clipped);
    put_count(metrics, "hard_clipped_bases", t->hard_clipped);
    put_count(metrics, "clipped_bases", t->clipped);
    put_ratio(metrics, "clipped_fraction", t->clipped, aligned + t->clipped);
    put_count(metrics, "gap_openings", t->gaps);
    put_ratio(metrics, "insertion_rate", t->inserted, aligned + t->deleted);
    put_ratio(metrics, "deletion_rate", t->deleted, aligned + t->deleted);
}

static void add_errors(json_t *metrics, const struct group_tally *t)
{
    static const char *const sources[] = MISMATCH_SOURCE_NAMES;
    uint64_t errors = t->mismatches + t->known_inserted + t->known_deleted,
             columns = t->matches + errors;
    bool known = t->n_aligned == 0 || t->sources[FROM_NOWHERE] < t->n_aligned;
    put_known(metrics, "mismatches", t->mismatches, known);
    put_known(metrics, "errors", errors, known);
    put_ratio(metrics, "mismatch_rate", t->mismatches, columns);
    put_ratio(metrics, "error_rate", errors, columns);
    put_ratio(metrics, "identity", t->matches, columns);
    put_ratio(metrics, "gap_compressed_identity", t->matches,
              t->matches + t->mismatches + t->known_gaps);
    for (int i = 0; i < FROM_NOWHERE; i++) {
        char name[64];
        snprintf(name, sizeof name, "reads_counted_from_%s", sources[i]);
        put_count(metrics, name, t->sources[i]);
    }
    put_count(metrics, "reads_with_unknown_mismatches", t->sources[FROM_NOWHERE]);
}

static void add_depth(json_t *metrics, const struct measured *measured)
{
    const struct depth_levels *levels = measured->levels;
    uint64_t size = levels ? measured->genome_size : 0;
    put_ratio(metrics, "mean_depth", levels ? levels->sum : 0, size);
    for (size_t i = 0; i < N_THRESHOLDS; i++) {
        char name[64];
        uint64_t positions = 0;
        for (uint32_t depth = depth_thresholds[i]; depth <= DEEPEST_LEVEL && levels; depth++)
            positions += levels->positions[depth];
        snprintf(name, sizeof name, "fraction_at_%ux", depth_thresholds[i]);
        put_ratio(metrics, name, positions, size);
    }
}

void add_metrics(json_t *metrics, const struct measured *measured)
{
    add_reads(metrics, measured);
    add_lengths(metrics, measured);
    add_qualities(metrics, measured->tally);
    add_inserts(metrics, measured->tally);
    add_cigars(metrics, measured->tally);
    add_errors(metrics, measured->tally);
    add_depth(metrics, measured);
}

void add_verdict_metrics(json_t *metrics, const struct verdict_counts *verdicts)
{
    put_count(metrics, "input_records", records_judged(verdicts));
    put_ratio(metrics, "kept_fraction", verdicts->of[KEPT], records_judged(verdicts));
    for (int i = KEPT + 1; i < N_VERDICTS; i++) {
        char name[64];
        snprintf(name, sizeof name, "rejected_by_%s", verdict_names[i]);
        put_count(metrics, name, verdicts->of[i]);
    }
    put_count(metrics, "kept_unchecked", verdicts->unchecked);
}
