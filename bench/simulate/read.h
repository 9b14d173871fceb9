/* The bases, qualities and alignments of a planned read. */
#ifndef SIMULATE_READ_H
#define SIMULATE_READ_H

#include "fragment.h"

enum part { PRIMARY_PART, SPLIT_PART };

struct alignment {
    struct segment segment;
    int left_clip, right_clip;
    uint32_t *cigar; /* without the clips */
    int n_cigar;
    int span; /* reference bases */
    /* Set by make_read alone. */
    char *md;
    int edits, score;
};

/* Buffers for the longest read of a profile, reused from read to read. */
struct read {
    uint8_t *bases; /* one 4-bit code a byte, in reference order */
    uint8_t *qualities;
    struct alignment parts[2];
};

struct read new_read(const struct profile *profile);
void free_read(struct read *read);

/* The CIGAR alone, which is all that a record needs of its mate. */
void draw_alignment(const struct profile *profile, const struct read_plan *plan, enum part part,
                    struct alignment *alignment);

void make_read(const struct simulation *simulation, const struct read_plan *plan,
               struct read *read);

#endif
