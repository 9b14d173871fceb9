/* A random diploid genome. */
#ifndef SIMULATE_GENOME_H
#define SIMULATE_GENOME_H

#include "random.h"

enum { MIN_CONTIG_LENGTH = 1000, BASE_MASK = 15, BASE_N = 15 };

/* Contigs are named by this and their number, from 1. */
#define CONTIG_PREFIX "chr"

struct genome {
    /* All contigs end to end, in BAM's 4-bit codes. The low half of a byte is the reference, which
     * is also the first haplotype; the high half is the second haplotype, which has the SNPs. */
    uint8_t *bases;
    int64_t size;
    int64_t *starts; /* of each contig, then `size` */
    int n_contigs;
};

struct genome make_genome(uint64_t seed, int64_t size, int n_contigs);
void free_genome(struct genome *genome);

/* Writes the FASTA file and its .fai. */
void write_reference(const struct genome *genome, const char *path);

int contig_at(const struct genome *genome, int64_t offset);

static inline int contig_length(const struct genome *genome, int contig)
{
    return (int)(genome->starts[contig + 1] - genome->starts[contig]);
}

static inline uint8_t random_base(struct random *random)
{
    return (uint8_t)(1 << random_between(random, 0, 3));
}

static inline uint8_t random_other_base(struct random *random, uint8_t base)
{
    int rotated = base << random_between(random, 1, 3);
    return (rotated | rotated >> 4) & BASE_MASK;
}

#endif
