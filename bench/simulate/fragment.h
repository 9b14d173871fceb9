/* Where the reads of each fragment align, decided without making their bases.
 *
 * A fragment has two numbers. Its *rank* is its place in unsorted output, and gives its name. Its
 * *slot* is its place along the genome: its records lie near the anchor of that slot, or, for a
 * split read or a discordant mate, near the anchor of a far slot. So the records of any region can
 * be listed from the slots around it, which is how sorted output needs no sort of the whole. */
#ifndef SIMULATE_FRAGMENT_H
#define SIMULATE_FRAGMENT_H

#include "simulation.h"

enum fragment_kind { ORDINARY, UNMAPPED, MATE_UNMAPPED, DISCORDANT, SPLIT, DUPLICATE };

/* An aligned stretch of a read. */
struct segment {
    int contig, position; /* both -1 if it has no place */
    int length;           /* in read bases; 0 if not aligned */
};

/* In reference order, a read is: left clip, primary segment, right clip. */
struct read_plan {
    uint64_t seed;
    struct segment primary;
    struct segment split; /* the right clip, where that aligns elsewhere */
    int length, left_clip;
    int intron;           /* its length, or 0 */
    int flag, split_flag; /* the second is added to the first */
    int mapq;
    int haplotype;
    bool bad; /* has several times the usual errors */
};

struct fragment {
    int64_t rank;
    int n_reads;
    struct read_plan reads[2];
};

/* A segment may span this many more reference bases than it has read bases. */
static inline int deletion_allowance(int length)
{
    return 24 + length / 16;
}

int64_t slot_of_rank(const struct simulation *simulation, int64_t rank);

/* An offset in the genome. The slot after the last gives the genome's size. */
int64_t slot_anchor(const struct simulation *simulation, int64_t slot);

/* No record starts further than this many slots from its own slot or its far one. */
int64_t slot_reach(const struct simulation *simulation);

/* The slot whose far slot is `slot`. */
int64_t slot_visiting(const struct simulation *simulation, int64_t slot);

enum fragment_kind fragment_kind(const struct simulation *simulation, int64_t slot);
void plan_fragment(const struct simulation *simulation, int64_t slot, struct fragment *fragment);

#endif
