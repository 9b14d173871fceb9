/* Depth on targets or windows: the table, and the targets' metrics. */
#ifndef BAMSIFT_REPORT_REGION_DEPTH_H
#define BAMSIFT_REPORT_REGION_DEPTH_H

#include "report/metrics.h"

report_writer write_region_depth;

/* `segments` is NULL if depth is unknown. */
void add_target_metrics(json_t *metrics, const struct segments *segments);

#endif
