/* The options for FASTQ. */
#ifndef BAMSIFT_CLI_FASTQ_H
#define BAMSIFT_CLI_FASTQ_H

#include "cli/common.h"

extern const struct setting fastq_input_settings[], fastq_output_settings[];

/* Follows settle_output. */
CHECKED int settle_fastq_output(struct request *request, struct error *error);

#endif
