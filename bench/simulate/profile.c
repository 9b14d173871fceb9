#include "profile.h"

#include <stddef.h>
#include <string.h>

#define ILLUMINA_PAIRS                                                                       \
    .platform = "ILLUMINA", .paired = true, .mean_length = 150, .max_length = 150,           \
    .fragments_per_chunk = 4096, .mate_unmapped = 0.005, .discordant = 0.01, .split = 0.008, \
    .duplicate = 0.05, .bad = 0.02, .clipped = 0.025, .substitution_rate = 0.003,            \
    .indel_rate = 0.0002, .n_rate = 0.00005, .gap_extension = 0.55

#define BINNED_QUALITIES .top_quality = 41, .best_spread = 3, .worst_spread = 7.5, .binned = true

/* The spreads decide the compressed size, and so how hard the files are to inflate and deflate. */
static const struct profile profiles[] = {
    {.name = "binned", ILLUMINA_PAIRS, BINNED_QUALITIES, .unmapped = 0.004},
    {.name = "rna", ILLUMINA_PAIRS, BINNED_QUALITIES, .unmapped = 0.004, .spliced = 0.4},
    {.name = "unaligned", ILLUMINA_PAIRS, BINNED_QUALITIES, .unmapped = 1},
    {.name = "full",
     ILLUMINA_PAIRS,
     .unmapped = 0.004,
     .top_quality = 41,
     .best_spread = 0.9,
     .worst_spread = 3.2},
    {
        .name = "hifi",
        .platform = "PACBIO",
        .mean_length = 15000,
        .max_length = 50000,
        .length_spread = 0.2,
        .fragments_per_chunk = 128,
        .unmapped = 0.002,
        .split = 0.02,
        .bad = 0.002,
        .clipped = 0.1,
        .substitution_rate = 0.0003,
        .indel_rate = 0.0015,
        .gap_extension = 0.1,
        .top_quality = 93,
        .best_spread = 2,
        .worst_spread = 25,
    },
    {
        .name = "long",
        .platform = "ONT",
        .mean_length = 10000,
        .max_length = 200000,
        .length_spread = 0.9,
        .fragments_per_chunk = 128,
        .unmapped = 0.02,
        .split = 0.05,
        .bad = 0.03,
        .clipped = 0.8,
        .substitution_rate = 0.017,
        .indel_rate = 0.017,
        .gap_extension = 0.35,
        .top_quality = 32,
        .best_spread = 8,
        .worst_spread = 18,
    },
};

const struct profile *find_profile(const char *name)
{
    for (size_t i = 0; i < sizeof profiles / sizeof *profiles; i++)
        if (strcmp(profiles[i].name, name) == 0)
            return &profiles[i];
    return NULL;
}
