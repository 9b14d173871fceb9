#include "read.h"

#include "allocate.h"
#include "text.h"

#include <htslib/sam.h>

/* bwa's default scoring. */
enum { MISMATCH_PENALTY = 4, GAP_OPEN_PENALTY = 6 };

enum { MAX_GAP = 20, MIN_MATCH = 3 };

struct read new_read(const struct profile *profile)
{
    size_t length = profile->max_length;
    struct read read = {.bases = must_have(malloc(length + 1)),
                        .qualities = must_have(malloc(length))};
    for (int part = 0; part < 2; part++) {
        read.parts[part].cigar = must_have(calloc(length, sizeof(uint32_t)));
        /* A reference base takes at most three characters, as in "0^A". */
        read.parts[part].md = must_have(calloc(length + deletion_allowance((int)length) + 4, 3));
    }
    return read;
}

void free_read(struct read *read)
{
    free(read->bases);
    free(read->qualities);
    for (int part = 0; part < 2; part++) {
        free(read->parts[part].cigar);
        free(read->parts[part].md);
    }
}

static void add_operation(struct alignment *alignment, int operation, int length)
{
    alignment->cigar[alignment->n_cigar++] = bam_cigar_gen((uint32_t)length, operation);
    alignment->span += operation == BAM_CINS ? 0 : length;
}

void draw_alignment(const struct profile *profile, const struct read_plan *plan, enum part part,
                    struct alignment *alignment)
{
    alignment->segment = part == SPLIT_PART ? plan->split : plan->primary;
    int length = alignment->segment.length;
    alignment->left_clip = part == SPLIT_PART ? plan->length - length : plan->left_clip;
    alignment->right_clip = plan->length - length - alignment->left_clip;
    alignment->n_cigar = alignment->span = 0;
    if (length == 0)
        return;

    struct random random = random_stream(plan->seed, FOR_CIGAR, part);
    double rate = profile->indel_rate + (plan->bad ? 0.006 : 0);
    int remaining = length;
    for (;;) {
        int match = MIN_MATCH + random_wait(&random, rate);
        if (match + MAX_GAP + MIN_MATCH > remaining)
            break;
        add_operation(alignment, BAM_CMATCH, match);
        remaining -= match;

        int gap = 1;
        while (gap < MAX_GAP && random_chance(&random, profile->gap_extension))
            gap++;
        bool can_delete = alignment->span + gap + remaining <= length + deletion_allowance(length);
        bool deletion = can_delete && random_chance(&random, 0.55);
        add_operation(alignment, deletion ? BAM_CDEL : BAM_CINS, gap);
        remaining -= deletion ? 0 : gap;
    }
    if (plan->intron) {
        int exon = random_between(&random, 1, remaining - 1);
        add_operation(alignment, BAM_CMATCH, exon);
        add_operation(alignment, BAM_CREF_SKIP, plan->intron);
        remaining -= exon;
    }
    add_operation(alignment, BAM_CMATCH, remaining);
}

static const uint8_t *genome_under(const struct genome *genome, const struct alignment *alignment)
{
    return genome->bases + genome->starts[alignment->segment.contig] + alignment->segment.position;
}

static void fill_randomly(struct random *random, uint8_t *bases, int length)
{
    for (int i = 0; i < length; i++)
        bases[i] = random_base(random);
}

static void copy_haplotype(const uint8_t *source, int haplotype, const struct alignment *alignment,
                           struct random *random, uint8_t *bases)
{
    for (int k = 0; k < alignment->n_cigar; k++) {
        int operation = bam_cigar_op(alignment->cigar[k]);
        int length = (int)bam_cigar_oplen(alignment->cigar[k]);
        if (operation == BAM_CINS)
            fill_randomly(random, bases, length);
        else if (operation == BAM_CMATCH)
            for (int i = 0; i < length; i++)
                bases[i] = source[i] >> 4 * haplotype & BASE_MASK;
        source += operation == BAM_CINS ? 0 : length;
        bases += bam_cigar_type(operation) & 1 ? length : 0;
    }
}

static void add_miscalls(const struct simulation *simulation, const struct read_plan *plan,
                         struct random *random, struct read *read)
{
    const struct profile *profile = simulation->options.profile;
    /* Bad reads fall on both sides of the usual limits, 10% edits and 85% identity. */
    double rate = profile->substitution_rate + (plan->bad ? 0.02 + 0.18 * random_unit(random) : 0);
    for (int i = random_wait(random, rate); i < plan->length; i += 1 + random_wait(random, rate)) {
        read->bases[i] = random_other_base(random, read->bases[i]);
        read->qualities[i] = draw_error_quality(&simulation->qualities, random);
    }
    if (profile->n_rate == 0)
        return;
    rate = profile->n_rate;
    for (int i = random_wait(random, rate); i < plan->length; i += 1 + random_wait(random, rate)) {
        read->bases[i] = BASE_N;
        read->qualities[i] = LOWEST_QUALITY;
    }
}

/* Sets MD, NM and the score from the finished bases, so that they cannot disagree with them. */
static void compare_with_reference(const uint8_t *reference, const uint8_t *bases,
                                   struct alignment *alignment)
{
    char *md = alignment->md;
    int run = 0, mismatches = 0, gap_bases = 0, score = 0;
    for (int k = 0; k < alignment->n_cigar; k++) {
        int operation = bam_cigar_op(alignment->cigar[k]);
        int length = (int)bam_cigar_oplen(alignment->cigar[k]);
        if (operation == BAM_CMATCH) {
            for (int i = 0; i < length; i++, run++) {
                if (bases[i] != (reference[i] & BASE_MASK)) {
                    md = put_number(md, run, seq_nt16_str[reference[i] & BASE_MASK]);
                    run = -1;
                    mismatches++;
                }
            }
            score += length;
        } else if (operation != BAM_CREF_SKIP) {
            gap_bases += length;
            score -= GAP_OPEN_PENALTY + length;
        }
        if (operation == BAM_CDEL) {
            md = put_number(md, run, '^');
            run = 0;
            for (int i = 0; i < length; i++)
                *md++ = seq_nt16_str[reference[i] & BASE_MASK];
        }
        reference += operation == BAM_CINS ? 0 : length;
        bases += bam_cigar_type(operation) & 1 ? length : 0;
    }
    put_number(md, run, '\0');
    score -= mismatches * (1 + MISMATCH_PENALTY);
    alignment->edits = mismatches + gap_bases;
    alignment->score = score > 0 ? score : 0;
}

void make_read(const struct simulation *simulation, const struct read_plan *plan, struct read *read)
{
    const struct genome *genome = &simulation->genome;
    struct random random = random_stream(plan->seed, FOR_BASES, 0);
    int n_parts = (plan->primary.length > 0) + (plan->split.length > 0);
    struct alignment *parts = read->parts;

    draw_alignment(simulation->options.profile, plan, PRIMARY_PART, &parts[PRIMARY_PART]);
    draw_alignment(simulation->options.profile, plan, SPLIT_PART, &parts[SPLIT_PART]);
    int right_clip = parts[PRIMARY_PART].right_clip;
    fill_randomly(&random, read->bases, plan->left_clip);
    fill_randomly(&random, read->bases + plan->length - right_clip, right_clip);
    for (struct alignment *part = parts; part < parts + n_parts; part++)
        copy_haplotype(genome_under(genome, part), plan->haplotype, part, &random,
                       read->bases + part->left_clip);
    read->bases[plan->length] = 0; /* pads an odd length when bases are packed in twos */

    draw_qualities(&simulation->qualities, &random, plan->bad, plan->flag & BAM_FREVERSE,
                   read->qualities, plan->length);
    add_miscalls(simulation, plan, &random, read);
    for (struct alignment *part = parts; part < parts + n_parts; part++)
        compare_with_reference(genome_under(genome, part), read->bases + part->left_clip, part);
}
