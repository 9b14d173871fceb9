/* The metrics that the page and MultiQC show first. */
#ifndef BAMSIFT_REPORT_HEADLINES_H
#define BAMSIFT_REPORT_HEADLINES_H

#include <jansson.h>
#include <stdbool.h>

struct headline {
    const char *metric, *title;
    int decimals;
    bool percent; /* a fraction, shown times 100 */
    bool needs_alignments;
};

/* Ends with an empty one. */
extern const struct headline headlines[];

/* FASTQ has a mapped fraction of 0, which is no news. */
bool headline_applies(const struct headline *headline, const json_t *description);

#endif
