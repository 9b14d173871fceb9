/* samtools flagstat's report. */
#ifndef BAMSIFT_REPORT_FLAGSTAT_H
#define BAMSIFT_REPORT_FLAGSTAT_H

#include <stdio.h>

#include "stage/tally.h"

enum flagstat_style { FLAGSTAT_TEXT, FLAGSTAT_TSV, FLAGSTAT_JSON };

/* The records whose class has all of the `set` bits and none of the `clear` ones. */
uint64_t count_class(const uint64_t classes[N_CLASSES], uint32_t set, uint32_t clear);

enum { NOT_PRIMARY = BAM_FSECONDARY | BAM_FSUPPLEMENTARY };

void write_flagstat(FILE *out, const uint64_t classes[N_CLASSES], enum flagstat_style style);

#endif
