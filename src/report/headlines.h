/* The metrics that the page and MultiQC show first. */
#ifndef BAMSIFT_REPORT_HEADLINES_H
#define BAMSIFT_REPORT_HEADLINES_H

#include <stdbool.h>

struct headline {
    const char *metric, *title;
    int decimals;
    bool percent; /* a fraction, shown times 100 */
};

/* Ends with an empty one. */
extern const struct headline headlines[];

#endif
