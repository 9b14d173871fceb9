/* What the rules made of the records: for each one, and in total. */
#ifndef BAMSIFT_REPORT_VERDICTS_H
#define BAMSIFT_REPORT_VERDICTS_H

#include "base/parts.h"
#include "io/screen.h"
#include "stage/work.h"

struct verdict_counts {
    uint64_t of[N_VERDICTS];
    uint64_t unchecked; /* kept, though a rule could not be computed for them */
    uint64_t corrected; /* had a wrong NM or MD */
};

/* Of the reads that passed the rules before the screen. */
struct screen_counts {
    const struct screen *screen;
    uint64_t screened, unscreened;
    uint64_t *hits; /* for each sequence */
};

extern const char *const verdict_names[N_VERDICTS];
uint64_t records_judged(const struct verdict_counts *counts);

/* As samtools view -c and --save-counts write them. */
void write_count(FILE *out, const struct verdict_counts *counts);
void write_json_counts(FILE *out, const struct verdict_counts *counts);

const char *per_read_header(bool of_fastq);

/* All in host memory. */
struct judged_batch {
    const sam_hdr_t *header;
    struct batch batch;
    const struct measure *measures;
    const uint8_t *verdicts;
    bool of_fastq;
    const struct screen *screen;
    const int32_t *hits; /* NULL without a screen */
};

/* Makes the rows of the --per-read table. */
CHECKED int format_per_read(struct judged_batch *judged, struct team *team, struct parts *rows,
                            struct error *error);

#endif
