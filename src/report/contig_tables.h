/* The reports with a row for each contig: samtools idxstats and samtools coverage. */
#ifndef BAMSIFT_REPORT_CONTIG_TABLES_H
#define BAMSIFT_REPORT_CONTIG_TABLES_H

#include "report/findings.h"

report_writer write_idxstats, write_coverage;

#endif
