/* The parts of a description that concern reads as they were sequenced. */
#ifndef BAMSIFT_REPORT_READS_H
#define BAMSIFT_REPORT_READS_H

#include "report/metrics.h"

/* `census` is NULL for the names alone. */
void add_read_metrics(json_t *metrics, const struct census *census);
/* Adds the binned cycles of long reads to `cycles`, and returns the adapters' shares by cycle. */
json_t *describe_late_cycles_and_adapters(json_t *cycles, const struct census *census);

/* Adds the metrics of a screen, and returns its sequences that were hit, most often first. */
json_t *describe_screen(json_t *metrics, const struct screen_counts *counts);

#endif
