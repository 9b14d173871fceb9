/* Our own metrics, for the whole or for one read group. The manual of qc defines them. */
#ifndef BAMSIFT_REPORT_METRICS_H
#define BAMSIFT_REPORT_METRICS_H

#include <jansson.h>

#include "report/findings.h"

struct measured {
    const struct group_tally *tally;
    struct count_list lengths;         /* settled, and keyed by length */
    const struct depth_levels *levels; /* NULL if depth is unknown */
    uint64_t genome_size;
    bool duplicates_known, knows_empty_reads;
};

/* These add to a JSON object, in the order of the summary. An unknown value is null. */
void add_metrics(json_t *metrics, const struct measured *measured);
void add_verdict_metrics(json_t *metrics, const struct verdict_counts *verdicts);

void put_count(json_t *metrics, const char *name, uint64_t count);
void put_ratio(json_t *metrics, const char *name, uint64_t part, uint64_t whole);

#endif
