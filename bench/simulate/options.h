#ifndef SIMULATE_OPTIONS_H
#define SIMULATE_OPTIONS_H

#include "profile.h"

#include <stdint.h>

struct options {
    const struct profile *profile;
    const char *reference_path, *output_path;
    uint64_t seed;
    int64_t n_fragments; /* pairs, or single reads */
    int64_t genome_size;
    int n_contigs;
    int level; /* 0 to 9, as in samtools */
    int n_threads;
    bool sorted, span_blocks;
};

/* Fills in the defaults. Wrong usage ends the program with status 2. */
struct options parse_options(int argc, char **argv);

#endif
