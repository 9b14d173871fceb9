/* MultiQC's custom content: a file for each plot of its bamsift section. */
#ifndef BAMSIFT_REPORT_MULTIQC_H
#define BAMSIFT_REPORT_MULTIQC_H

#include "report/findings.h"

report_writer write_multiqc_metrics, write_multiqc_quality, write_multiqc_rejects;

#endif
