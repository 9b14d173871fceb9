/* What a sequencing technology and its aligner produce. */
#ifndef SIMULATE_PROFILE_H
#define SIMULATE_PROFILE_H

#include <stdbool.h>

struct profile {
    const char *name;
    const char *platform;
    bool paired;
    int mean_length, max_length;
    double length_spread;    /* of single reads: the deviation of the length's logarithm */
    int fragments_per_chunk; /* a few megabytes of records */

    /* Shares of the fragments. */
    double unmapped, mate_unmapped, discordant, split, duplicate;
    /* Shares of the reads, and of their ends. */
    double bad, spliced, clipped;
    /* Events per base. */
    double substitution_rate, indel_rate, n_rate;
    /* A gap grows by another base with this probability. */
    double gap_extension;

    /* Qualities fall away from the top by an exponential amount, whose mean is the spread. */
    int top_quality;
    double best_spread, worst_spread;
    bool binned;
};

static inline bool is_aligned(const struct profile *profile)
{
    return profile->unmapped < 1;
}

/* Returns NULL for an unknown name. */
const struct profile *find_profile(const char *name);

#endif
