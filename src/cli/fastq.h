/* The options for FASTQ, and for screening reads. */
#ifndef BAMSIFT_CLI_FASTQ_H
#define BAMSIFT_CLI_FASTQ_H

#include "cli/common.h"

extern const struct setting fastq_input_settings[], fastq_output_settings[];

/* Follows settle_output. */
CHECKED int settle_fastq_output(struct request *request, struct error *error);

/* screen.c */
extern const struct setting filter_screen_settings[], qc_screen_settings[];
/* Gives --max-edits to the screen, if there is one. It `judges` in filter, and only counts in qc.
 */
CHECKED int settle_screen(struct request *request, bool judges, struct error *error);

#endif
