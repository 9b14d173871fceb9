/* Our own metrics, as a table of names and values. */
#ifndef BAMSIFT_REPORT_SUMMARY_H
#define BAMSIFT_REPORT_SUMMARY_H

#include "report/verdicts.h"
#include "stage/tally.h"

/* `verdicts` is NULL if no rules were applied. */
void write_summary(FILE *out, const struct tally *tally, const struct verdict_counts *verdicts);

#endif
