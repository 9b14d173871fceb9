/* Every counter of a census as JSON, so that the shards of a run can be added up. The layout is
 * that of one release's tallies. */
#ifndef BAMSIFT_REPORT_RAW_COUNTS_H
#define BAMSIFT_REPORT_RAW_COUNTS_H

#include <jansson.h>

#include "report/findings.h"

/* Between census_finish and segments_finish. */
json_t *describe_raw_counts(const struct census *census, const struct verdict_counts *verdicts);

/* Adds to a census that counts no records itself, before census_finish. */
CHECKED int add_raw_counts(struct census *census, struct verdict_counts *verdicts,
                           const json_t *counts, struct error *error);

#endif
