/* What the passes that count for the reports see, and what they hand to the host. */
#ifndef BAMSIFT_STAGE_CENSUS_WORK_H
#define BAMSIFT_STAGE_CENSUS_WORK_H

#include "record/name_set.h"
#include "record/regions.h"
#include "stage/read_tally.h"

/* The options of samtools stats and samtools coverage that concern single records. */
struct stats_rules {
    uint32_t required_flags, rejected_flags, trim_quality;
    uint32_t largest_insert; /* 0 for no limit */
    int32_t length;          /* the only one wanted, or -1 */
    bool by_group;           /* only the groups in the set are wanted */
    bool mismatches;         /* are counted by cycle */
};

struct coverage_rules {
    uint32_t any_flags, rejected_flags, min_mapq, min_length, min_quality, min_depth;
    uint32_t start, end; /* of the region; `end` is 0 for whole contigs */
};

/* What a record is counted in. */
enum {
    USE_CHECKSUMS = 1,
    USE_CYCLES = 2,
    USE_STATS_ALIGNMENT = 4, /* depth, indels and mismatches */
    USE_COVERAGE = 8,        /* the count of its contig's reads */
    USE_PILEUP = 16,         /* and the depth there */
    USE_UNMAPPED = 32,
    USE_BARCODES = 64,
};

struct read_sums {
    uint64_t qualities, errors; /* the second in units of 2^-32 */
    uint32_t gc, q20, q30;
};

/* A record as the back end's scan_reads takes it, which adds the sums if it has USE_CYCLES. */
struct scanned_read {
    uint32_t bases, length; /* where they are in the batch; the qualities follow */
    uint32_t group;
    uint8_t uses, fragment, reverse;
    struct read_sums sums;
};

/* A record as the host's steps take it. */
struct placement {
    int32_t contig, position;
    uint32_t first_interval, n_intervals;
    uint32_t gc, length; /* both 0 unless it has USE_CYCLES */
    uint64_t quality_sum;
    uint32_t n_qualities;
    uint8_t mapq, uses;
};

/* Positions that a record adds depth to. Above the tracks' bits, the tag holds its read group or,
 * with a min_depth, one more than its bases' quality. */
struct interval {
    uint32_t start, end, tag;
};
enum { TRACK_STATS = 1, TRACK_COVERAGE = 2, TRACK_BITS = 2 };

/* Mates that may overlap have equal keys above these bits, which say which of them a record may
 * be. Other records have the key 0. */
enum { MATE_FIRST = 1, MATE_SECOND = 2, MATE_ROLE_BITS = 2 };

enum { N_BARCODE_TAGS = 4, LONGEST_BARCODE = 1024, BARCODE_COLUMNS = LETTER_N + 1 + N_QUALITIES };

/* The first barcode of a tag sets its length, and the first odd letter its separator. */
struct barcode_shape {
    uint32_t length;
    int32_t separator; /* -1 for none */
};

struct census_status {
    uint64_t n_intervals, n_rare, has_barcodes;
    uint64_t longest[N_FRAGMENTS]; /* with hard clips */
    /* The earliest record's, as its number above the value, inverted; 0 for none. */
    uint64_t barcode_lengths[N_BARCODE_TAGS], barcode_separators[N_BARCODE_TAGS];
};

struct census_work {
    struct stats_rules stats_rules;
    struct coverage_rules coverage_rules;
    bool wants_coverage;
    struct name_set groups;
    uint32_t n_groups; /* records of no known group count as one more */
    struct regions targets;
    const uint8_t *adapter_filter; /* by probe_hash, a bit for each adapter that it may be from */
    const uint32_t *error_weights; /* for each quality, in units of 2^-32 */

    /* NULL where not wanted. */
    uint64_t *classes;
    struct stats_tally *stats;
    struct group_tally *metrics;
    struct read_tally *read_tallies; /* for each fragment */
    struct barcode_shape barcode_shapes[N_BARCODE_TAGS];
    uint64_t *barcodes[N_BARCODE_TAGS]; /* BARCODE_COLUMNS for each cycle: letters, qualities */

    struct census_status *status;
    struct scanned_read *reads;
    struct placement *placements;
    struct interval *intervals;
    uint64_t *rare;
    uint64_t *mate_keys; /* NULL where not wanted */
};

SHARED void count_or_list(const struct census_work *census, uint64_t *dense, uint32_t dense_size,
                          enum rare_kind kind, uint32_t table, uint32_t value)
{
    if (value < dense_size)
        count_one(&dense[value]);
    else
        census->rare[claim(&census->status->n_rare, 1)] = rare_key(kind, table, value);
}

#endif
