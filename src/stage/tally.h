/* The counters behind the reports. Each slot counts into a tally of its own, which is nothing but
 * 64-bit sums, and the tallies are added up at the end. */
#ifndef BAMSIFT_STAGE_TALLY_H
#define BAMSIFT_STAGE_TALLY_H

#include "record/errors.h"
#include "record/properties.h"

/* A record's class is its twelve flag bits and two more. The MAPQ bit means at least 5 to
 * flagstat, and at least 1 to stats. */
enum {
    CLASS_FLAGS = 0xfff,
    CLASS_MATE_ELSEWHERE = 0x1000,
    CLASS_MAPQ = 0x2000,
    N_CLASSES = 0x4000
};

SHARED uint32_t record_class(const uint8_t *start, uint32_t least_mapq)
{
    bool elsewhere = load_u32(start + AT_CONTIG) != load_u32(start + AT_MATE_CONTIG);
    return (load_u16(start + AT_FLAG) & CLASS_FLAGS) | (elsewhere ? CLASS_MATE_ELSEWHERE : 0) |
           (start[AT_MAPQ] >= least_mapq ? CLASS_MAPQ : 0);
}

/* An unpaired read is a first fragment. */
enum fragment { FIRST_FRAGMENT, LAST_FRAGMENT, OTHER_FRAGMENT, N_FRAGMENTS };
enum letter { LETTER_A, LETTER_C, LETTER_G, LETTER_T, LETTER_N, LETTER_OTHER, N_LETTERS };

enum { N_QUALITIES = 256, GC_BINS = 200, LONGEST_INDEL = 300, DENSE_INSERTS = 8192 };

/* Later cycles share one column of a tally; census/long_cycles.c can tell them apart. */
enum { DENSE_CYCLES = 320, CYCLE_COLUMNS = DENSE_CYCLES + 8 };

/* What is counted for each cycle. */
enum {
    ROW_QUALITIES = 0,                                          /* by fragment and quality */
    ROW_LETTERS = ROW_QUALITIES + N_FRAGMENTS * N_QUALITIES,    /* by fragment, strand and letter */
    ROW_MISMATCHES = ROW_LETTERS + N_FRAGMENTS * 2 * N_LETTERS, /* N, then by quality */
    ROW_INSERTIONS = ROW_MISMATCHES + N_QUALITIES,              /* by fragment */
    ROW_DELETIONS = ROW_INSERTIONS + N_FRAGMENTS,
    N_CYCLE_ROWS = ROW_DELETIONS + N_FRAGMENTS,
};

SHARED uint32_t quality_row(uint32_t fragment, uint32_t quality)
{
    return ROW_QUALITIES + fragment * N_QUALITIES + quality;
}

SHARED uint32_t letter_row(uint32_t fragment, bool reverse, uint32_t letter)
{
    return ROW_LETTERS + (2 * fragment + reverse) * N_LETTERS + letter;
}

SHARED uint32_t letter_of_base(uint32_t base)
{
    return 0x4555555355525105 >> 4 * base & 15;
}

/* What samtools stats counts. Classes and what follows leave out secondary records, and those
 * without SEQ. */
struct stats_tally {
    uint64_t checksums[3]; /* of names, bases and qualities */
    uint64_t n_filtered, n_secondary, n_supplementary;
    uint64_t reads[N_CLASSES], bases[N_CLASSES];
    uint64_t cigar_bases, trimmed_bases, edits;
    uint64_t mapqs[256], lengths[N_FRAGMENTS][DENSE_CYCLES];
    uint64_t gc_starts[N_FRAGMENTS][GC_BINS], gc_ends[N_FRAGMENTS][GC_BINS]; /* of a read's bins */
    uint64_t inserts[N_ORIENTATIONS][DENSE_INSERTS], indel_lengths[2][LONGEST_INDEL];
    uint64_t cycles[N_CYCLE_ROWS][CYCLE_COLUMNS];
};

/* A histogram has a bin for each value below 2^exact_bits, then 2^step_bits for each doubling. */
struct scale {
    uint32_t exact_bits, step_bits;
};

SHARED uint32_t scale_bin(struct scale scale, uint32_t value)
{
    uint32_t width = (uint32_t)bit_width(value);
    if (width <= scale.exact_bits)
        return value;
    uint32_t step = (value >> (width - 1 - scale.step_bits)) - (1U << scale.step_bits);
    return (1U << scale.exact_bits) + ((width - 1 - scale.exact_bits) << scale.step_bits) + step;
}

SHARED uint64_t scale_bin_start(struct scale scale, uint32_t bin)
{
    if (bin < 1U << scale.exact_bits)
        return bin;
    uint32_t steps = 1U << scale.step_bits, past = bin - (1U << scale.exact_bits);
    return (uint64_t)(steps + past % steps) << (past / steps + scale.exact_bits - scale.step_bits);
}

SHARED struct scale count_scale(void)
{
    struct scale scale = {5, 2};
    return scale;
}

SHARED struct scale insert_scale(void)
{
    struct scale scale = {10, 4};
    return scale;
}

enum { COUNT_BINS = 32 + 27 * 4, INSERT_BINS = 1024 + 22 * 16 };

/* Identity goes by hundredths up to 0.9, and by thousandths from there. */
enum { COARSE_IDENTITY_BINS = 90, IDENTITY_BINS = COARSE_IDENTITY_BINS + 101 };

SHARED uint32_t identity_bin(uint64_t matches, uint64_t columns)
{
    uint32_t thousandths = matches == columns ? 1000 : (uint32_t)(1000 * matches / columns);
    return thousandths < 900 ? thousandths / 10 : COARSE_IDENTITY_BINS + thousandths - 900;
}

SHARED double identity_bin_start(uint32_t bin)
{
    return bin < COARSE_IDENTITY_BINS ? bin / 100.0 : (900 + bin - COARSE_IDENTITY_BINS) / 1000.0;
}

/* `size` is in bytes. */
SHARED void add_counters(void *sum, const void *addend, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)addend)[i];
}

/* Values past the end of a table are listed as keys, for the host to count. */
enum rare_kind { RARE_STATS_LENGTH, RARE_INSERT, RARE_GROUP_LENGTH, N_RARE_KINDS };

SHARED uint64_t rare_key(enum rare_kind kind, uint32_t table, uint32_t value)
{
    return (uint64_t)kind << 56 | (uint64_t)table << 32 | value;
}

#endif
