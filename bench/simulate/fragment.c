#include "fragment.h"

#include "shuffle.h"

#include <htslib/sam.h>

enum {
    JITTER = 2000, /* wide enough that depth varies as it does when reads fall independently */
    MEAN_INSERT = 400,
    INSERT_DEVIATION = 70,
    MIN_LONG_READ = 200,
    MIN_INTRON = 70,
    MAX_INTRON = 50000,
    MAX_CLIP = 50,
    MAX_MAPQ = 60,
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

int64_t slot_of_rank(const struct simulation *simulation, int64_t rank)
{
    return shuffle(simulation->options.seed, simulation->options.n_fragments, rank, false);
}

int64_t slot_anchor(const struct simulation *simulation, int64_t slot)
{
    return (int64_t)((double)slot / (double)simulation->options.n_fragments *
                     (double)simulation->genome.size);
}

int64_t slot_reach(const struct simulation *simulation)
{
    int longest = simulation->options.profile->max_length + MEAN_INSERT + 4 * INSERT_DEVIATION;
    double bases = JITTER + longest + deletion_allowance(longest);
    /* Three more cover rounding, and a duplicate's use of the slot before its own. */
    return (int64_t)(bases * (double)simulation->options.n_fragments /
                     (double)simulation->genome.size) +
           3;
}

static int64_t far_slot(const struct simulation *simulation, int64_t slot)
{
    int64_t n_slots = simulation->options.n_fragments;
    return (slot + n_slots / 2) % n_slots;
}

int64_t slot_visiting(const struct simulation *simulation, int64_t slot)
{
    int64_t n_slots = simulation->options.n_fragments;
    return (slot + n_slots - n_slots / 2) % n_slots;
}

enum fragment_kind fragment_kind(const struct simulation *simulation, int64_t slot)
{
    const struct profile *profile = simulation->options.profile;
    struct random random = random_stream(simulation->options.seed, FOR_KIND, slot);
    double draw = random_unit(&random);
    if ((draw -= profile->unmapped) <= 0)
        return UNMAPPED;
    if ((draw -= profile->mate_unmapped) <= 0)
        return MATE_UNMAPPED;
    if ((draw -= profile->discordant) <= 0)
        return DISCORDANT;
    if ((draw -= profile->split) <= 0)
        return SPLIT;
    /* Only odd slots, so that the slot before a duplicate holds an original. */
    return slot % 2 && draw <= 2 * profile->duplicate ? DUPLICATE : ORDINARY;
}

/* Places `length` bases near a slot's anchor, or fewer if the contig is too short. Positions are
 * scaled to fit the contig, because clamping them would pile reads up at its end. */
static struct segment place(const struct simulation *simulation, struct random *random,
                            int64_t slot, int length)
{
    const struct genome *genome = &simulation->genome;
    int64_t anchor = slot_anchor(simulation, slot);
    int contig = contig_at(genome, anchor);
    int room = contig_length(genome, contig);
    length = smaller(length, room - deletion_allowance(room));

    int64_t offset = anchor - genome->starts[contig] + random_between(random, 0, JITTER);
    int64_t position = offset * (room - length - deletion_allowance(length)) / (room + JITTER);
    return (struct segment){contig, (int)position, length};
}

/* The insert size of a pair, or the length of a single read, which is log-normal. */
static int draw_fragment_length(const struct profile *profile, struct random *random)
{
    double sigma = profile->length_spread;
    double normal = random_normal(random);
    if (profile->paired)
        return MEAN_INSERT + (int)lround(INSERT_DEVIATION * normal);
    int length = (int)(profile->mean_length * exp(sigma * normal - sigma * sigma / 2));
    return length < MIN_LONG_READ ? MIN_LONG_READ : smaller(length, profile->max_length);
}

static int draw_clip(const struct profile *profile, struct random *random, bool bad)
{
    return random_chance(random, bad ? 0.4 : profile->clipped) ? random_between(random, 1, MAX_CLIP)
                                                               : 0;
}

static int draw_mapq(struct random *random, bool bad)
{
    if (random_chance(random, bad ? 0.4 : 0.9))
        return MAX_MAPQ;
    return random_chance(random, 0.35) ? 0 : random_between(random, 1, MAX_MAPQ - 1);
}

static struct read_plan plan_read(const struct profile *profile, struct random *random,
                                  struct segment whole, bool reverse)
{
    struct read_plan read = {
        .primary = whole, .length = whole.length, .flag = reverse ? BAM_FREVERSE : 0};
    read.seed = random_bits(random);
    read.bad = random_chance(random, profile->bad);
    read.mapq = draw_mapq(random, read.bad);
    read.left_clip = draw_clip(profile, random, read.bad);
    read.primary.position += read.left_clip;
    read.primary.length -= read.left_clip + draw_clip(profile, random, read.bad);
    return read;
}

/* Lengths are even on a logarithmic scale. Returns 0 if the contig has no room. */
static int draw_intron(const struct genome *genome, struct random *random, struct segment read)
{
    int length = (int)(MIN_INTRON * pow((double)MAX_INTRON / MIN_INTRON, random_unit(random)));
    int end = read.position + read.length + deletion_allowance(read.length) + length;
    return end <= contig_length(genome, read.contig) ? length : 0;
}

/* Moves about a third of the read to the far slot, flagged as bwa does with or without -M. */
static void split_read(const struct simulation *simulation, struct random *random, int64_t slot,
                       struct read_plan *read)
{
    int length = random_between(random, read->length / 5, read->length * 2 / 5);
    read->split = place(simulation, random, far_slot(simulation, slot), length);
    read->primary.length = read->length - read->left_clip - read->split.length;
    read->split_flag = random_chance(random, 0.3) ? BAM_FSECONDARY : BAM_FSUPPLEMENTARY;
}

static void unmap_read(struct read_plan *read, int contig, int position)
{
    read->primary = (struct segment){contig, position, 0};
    read->flag = BAM_FUNMAP;
    read->mapq = read->left_clip = 0;
}

static void set_pair_flags(struct read_plan reads[2], enum fragment_kind kind)
{
    for (int i = 0; i < 2; i++) {
        int mate_flag = reads[1 - i].flag;
        reads[i].flag |= BAM_FPAIRED | (i ? BAM_FREAD2 : BAM_FREAD1);
        reads[i].flag |= mate_flag & BAM_FUNMAP ? BAM_FMUNMAP : 0;
        reads[i].flag |= mate_flag & BAM_FREVERSE ? BAM_FMREVERSE : 0;
        reads[i].flag |=
            kind == ORDINARY || kind == SPLIT || kind == DUPLICATE ? BAM_FPROPER_PAIR : 0;
        reads[i].flag |= kind == DUPLICATE ? BAM_FDUP : 0;
    }
}

void plan_fragment(const struct simulation *simulation, int64_t slot, struct fragment *fragment)
{
    const struct options *options = &simulation->options;
    const struct profile *profile = options->profile;
    enum fragment_kind kind = fragment_kind(simulation, slot);

    int64_t origin = kind == DUPLICATE ? slot - 1 : slot;
    struct random random = random_stream(options->seed, FOR_PLACE, origin);
    struct segment whole =
        place(simulation, &random, origin, draw_fragment_length(profile, &random));
    bool first_is_reverse = random_chance(&random, 0.5);
    int haplotype = random_between(&random, 0, 1);

    random = random_stream(options->seed, FOR_READS, slot);
    struct read_plan *reads = fragment->reads;
    fragment->rank = shuffle(options->seed, options->n_fragments, slot, true);
    fragment->n_reads = profile->paired ? 2 : 1;
    for (int i = 0; i < fragment->n_reads; i++) {
        bool reverse = first_is_reverse != (i == 1);
        struct segment end = whole;
        if (profile->paired) {
            end.length = profile->mean_length;
            end.position += reverse ? whole.length - end.length : 0;
        }
        if (kind == DISCORDANT && i == 1)
            end = place(simulation, &random, far_slot(simulation, slot), end.length);
        reads[i] = plan_read(profile, &random, end, reverse);
        reads[i].haplotype = haplotype;
        if (profile->spliced && kind != SPLIT && random_chance(&random, profile->spliced))
            reads[i].intron = draw_intron(&simulation->genome, &random, reads[i].primary);
        if (kind == UNMAPPED)
            unmap_read(&reads[i], -1, -1);
    }

    int chosen = random_between(&random, 0, fragment->n_reads - 1);
    if (kind == SPLIT)
        split_read(simulation, &random, slot, &reads[chosen]);
    if (kind == MATE_UNMAPPED)
        unmap_read(&reads[chosen], whole.contig, reads[1 - chosen].primary.position);
    if (profile->paired)
        set_pair_flags(reads, kind);
}
