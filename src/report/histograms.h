/* The histograms and series of the JSON report. A histogram lists [start of bin, count] for each
 * bin that is not empty. */
#ifndef BAMSIFT_REPORT_HISTOGRAMS_H
#define BAMSIFT_REPORT_HISTOGRAMS_H

#include "report/metrics.h"

void add_histograms(json_t *histograms, const struct measured *measured);
/* Those that are not counted for each read group. */
void add_overall_histograms(json_t *histograms, const struct census *census);
/* Mean quality and base content by cycle, for first and last fragments. */
json_t *describe_cycles(const struct census *census);

#endif
