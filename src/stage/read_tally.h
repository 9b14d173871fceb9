/* The counters that FASTQ has beside the others. */
#ifndef BAMSIFT_STAGE_READ_TALLY_H
#define BAMSIFT_STAGE_READ_TALLY_H

#include "stage/tally.h"

/* The start of each, with a hexadecimal digit for a base: A 1, C 2, G 4 and T 8. The last two are
 * what a sequencer reads past the end of a fragment, or a transcript's tail. */
#define FOR_EACH_ADAPTER(X)                   \
    X("illumina_universal", 0x141824411414)   \
    X("illumina_small_rna_3", 0x844118828244) \
    X("illumina_small_rna_5", 0x418248244128) \
    X("nextera", 0x284828288181)              \
    X("poly_a", 0x111111111111)               \
    X("poly_g", 0x444444444444)

enum { N_ADAPTERS = 6, N_LIGATED_ADAPTERS = 4, ADAPTER_LENGTH = 12 };
enum { PROBE_BASES = 8, PROBE_STEP = ADAPTER_LENGTH - PROBE_BASES, FILTER_BITS = 13 };

SHARED uint64_t adapter_bases(uint32_t adapter)
{
#define ADAPTER_BASES(name, bases) bases,
    const uint64_t all[N_ADAPTERS] = {FOR_EACH_ADAPTER(ADAPTER_BASES)};
#undef ADAPTER_BASES
    return all[adapter];
}

/* Of PROBE_BASES bases, as they lie in memory. */
SHARED uint32_t probe_hash(uint32_t bytes)
{
    return bytes * 0x9e3779b1 >> (32 - FILTER_BITS);
}

/* Past the dense cycles there are eight bins to a doubling, up to the longest record. */
enum { LATE_BINS = 8 * 19, CYCLE_BINS = DENSE_CYCLES + LATE_BINS };

SHARED struct scale late_scale(void)
{
    struct scale scale = {3, 3};
    return scale;
}

SHARED uint32_t cycle_bin(uint32_t cycle)
{
    return cycle < DENSE_CYCLES ? cycle
                                : DENSE_CYCLES + scale_bin(late_scale(), cycle) -
                                      scale_bin(late_scale(), DENSE_CYCLES);
}

SHARED uint32_t cycle_bin_start(uint32_t bin)
{
    return bin < DENSE_CYCLES
               ? bin
               : (uint32_t)scale_bin_start(late_scale(), bin - DENSE_CYCLES +
                                                             scale_bin(late_scale(), DENSE_CYCLES));
}

struct late_cycles {
    uint64_t bases, quality_sum, letters[LETTER_N + 1];
};

/* For one fragment. */
struct read_tally {
    uint64_t reads, with_adapter;
    uint64_t adapter_starts[N_ADAPTERS][CYCLE_BINS]; /* of the first in a read */
    struct late_cycles late[LATE_BINS];
};

#endif
