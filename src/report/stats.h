/* samtools stats' report. */
#ifndef BAMSIFT_REPORT_STATS_H
#define BAMSIFT_REPORT_STATS_H

#include "report/findings.h"

report_writer write_stats;

#endif
