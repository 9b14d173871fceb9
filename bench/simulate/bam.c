#include "bam.h"

#include "allocate.h"
#include "text.h"

#include <htslib/sam.h>
#include <stdio.h>

enum { N_LANES = 2, FIXED_FIELDS_SIZE = 36, MAX_HEADER_LINE = 128 };

/* Read groups are named by this and their lane. */
#define GROUP_PREFIX "lane"

void append_header(const struct simulation *simulation, kstring_t *out)
{
    const struct genome *genome = &simulation->genome;
    int n_contigs = is_aligned(simulation->options.profile) ? genome->n_contigs : 0;
    char *start = reserve(out, (size_t)(n_contigs + N_LANES + 2) * MAX_HEADER_LINE);
    char *text = put_text(start, "BAM\1") + 4;

    char *end = put_text(text, "@HD\tVN:1.6\t");
    end = put_text(end, simulation->options.sorted ? "SO:coordinate\n" : "SO:unsorted\tGO:query\n");
    for (int contig = 0; contig < n_contigs; contig++)
        end += sprintf(end, "@SQ\tSN:" CONTIG_PREFIX "%d\tLN:%d\n", contig + 1,
                       contig_length(genome, contig));
    for (int lane = 1; lane <= N_LANES; lane++)
        end += sprintf(end, "@RG\tID:" GROUP_PREFIX "%d\tSM:sample\tLB:library\tPL:%s\n", lane,
                       simulation->options.profile->platform);
    end = put_text(end, "@PG\tID:bamsift-simulate\tPN:bamsift-simulate\n");
    put_integer(text - 4, end - text, 4);

    end = put_integer(end, n_contigs, 4);
    for (int contig = 0; contig < n_contigs; contig++) {
        char *name = end + 4;
        end = put_number(put_text(name, CONTIG_PREFIX), contig + 1, '\0');
        put_integer(name - 4, end - name, 4);
        end = put_integer(end, contig_length(genome, contig), 4);
    }
    out->l += end - start;
}

static int lane_of(const struct options *options, int64_t rank)
{
    return 1 + (int)(rank * N_LANES / options->n_fragments);
}

/* Tile and y rise with the rank, as they do in a sequencer's output, and make the name unique. */
static char *put_illumina_name(char *out, const struct options *options, int64_t rank)
{
    enum { CLUSTERS_PER_TILE = 36000 };
    struct random random = random_stream(options->seed, FOR_NAME, rank);
    out = put_number(put_text(out, "A00741:218:HW7K2DSX3:"), lane_of(options, rank), ':');
    out = put_number(out, 1101 + rank / CLUSTERS_PER_TILE, ':');
    out = put_number(out, 1000 + 9 * random_between(&random, 0, 3500), ':');
    return put_number(out, 1000 + rank % CLUSTERS_PER_TILE, '\0');
}

static char *put_uuid_name(char *out, const struct options *options, int64_t rank)
{
    struct random random = random_stream(options->seed, FOR_NAME, rank);
    for (const char *pattern = "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx"; *pattern; pattern++)
        *out++ = *pattern == 'x' ? "0123456789abcdef"[random_between(&random, 0, 15)] : *pattern;
    *out = '\0';
    return out + 1;
}

static char *put_cigar(char *out, const struct alignment *alignment, int clip_operation)
{
    if (alignment->n_cigar == 0)
        return out;
    if (alignment->left_clip)
        out = put_integer(out, bam_cigar_gen(alignment->left_clip, clip_operation), 4);
    for (int k = 0; k < alignment->n_cigar; k++)
        out = put_integer(out, alignment->cigar[k], 4);
    if (alignment->right_clip)
        out = put_integer(out, bam_cigar_gen(alignment->right_clip, clip_operation), 4);
    return out;
}

static char *put_cigar_text(char *out, const struct alignment *alignment)
{
    if (alignment->left_clip)
        out = put_number(out, alignment->left_clip, 'S');
    for (int k = 0; k < alignment->n_cigar; k++)
        out = put_number(out, bam_cigar_oplen(alignment->cigar[k]),
                         bam_cigar_opchr(alignment->cigar[k]));
    if (alignment->right_clip)
        out = put_number(out, alignment->right_clip, 'S');
    return out;
}

/* In the smallest type that holds it, as htslib chooses. */
static char *put_integer_tag(char *out, const char *name, int value)
{
    int size = value <= UINT8_MAX ? 1 : value <= UINT16_MAX ? 2 : 4;
    out = put_text(out, name);
    *out++ = size == 1 ? 'C' : size == 2 ? 'S' : 'I';
    return put_integer(out, value, size);
}

static char *put_other_part_tag(char *out, const struct read_plan *plan,
                                const struct alignment *other)
{
    out = put_number(put_text(out, "SAZ" CONTIG_PREFIX), other->segment.contig + 1, ',');
    out = put_number(out, other->segment.position + 1, ',');
    out = put_cigar_text(put_text(out, plan->flag & BAM_FREVERSE ? "-," : "+,"), other);
    out = put_number(put_text(out, ","), plan->mapq, ',');
    out = put_number(out, other->edits, ';');
    *out = '\0';
    return out + 1;
}

static char *put_tags(char *out, const struct read_plan *plan, const struct read *read,
                      enum part part, const struct alignment *mate, int lane)
{
    const struct alignment *own = &read->parts[part];
    if (own->n_cigar) {
        out = put_integer_tag(out, "NM", own->edits);
        out = put_bytes(put_text(out, "MDZ"), own->md, strlen(own->md) + 1);
    }
    if (mate->n_cigar) {
        out = put_cigar_text(put_text(out, "MCZ"), mate);
        *out++ = '\0';
    }
    int score = own->n_cigar ? own->score : 0;
    /* MAPQ is low where the second-best alignment comes close; elsewhere that is a chance hit. */
    int chance_hit = plan->seed % 2 ? 19 + (int)(plan->seed / 2 % 6) : 0;
    int second_score = plan->mapq < 60 ? score - score * plan->mapq / 300 : chance_hit;
    out = put_integer_tag(out, "AS", score);
    out = put_integer_tag(out, "XS", second_score < score ? second_score : score);
    out = put_number(put_text(out, "RGZ" GROUP_PREFIX), lane, '\0');
    if (plan->split.length)
        out = put_other_part_tag(out, plan,
                                 &read->parts[part == SPLIT_PART ? PRIMARY_PART : SPLIT_PART]);
    return out;
}

/* From 5' end to 5' end, as samtools fixmate measures it. */
static int template_length(int flag, const struct alignment *own, const struct alignment *mate)
{
    if (!own->n_cigar || !mate->n_cigar || own->segment.contig != mate->segment.contig)
        return 0;
    return mate->segment.position + (flag & BAM_FMREVERSE ? mate->span : 0) -
           (own->segment.position + (flag & BAM_FREVERSE ? own->span : 0));
}

void append_record(struct bam_encoder *encoder, const struct fragment *fragment, int read_index,
                   enum part part, kstring_t *out)
{
    const struct options *options = &encoder->simulation->options;
    const struct read_plan *plan = &fragment->reads[read_index];
    const struct read *read = &encoder->read;
    const struct alignment *own = &read->parts[part];
    struct alignment mate = {.segment = {-1, -1, 0},
                             .cigar = encoder->mate.parts[PRIMARY_PART].cigar};
    make_read(encoder->simulation, plan, &encoder->read);
    if (fragment->n_reads == 2)
        draw_alignment(options->profile, &fragment->reads[1 - read_index], PRIMARY_PART, &mate);

    /* Far above what bases, qualities, CIGARs and MD can take together. */
    char *start = reserve(out, 512 + 16 * (size_t)plan->length);
    char *name = start + FIXED_FIELDS_SIZE;
    char *cigar = options->profile->paired ? put_illumina_name(name, options, fragment->rank)
                                           : put_uuid_name(name, options, fragment->rank);
    char *sequence = put_cigar(cigar, own, part == SPLIT_PART ? BAM_CHARD_CLIP : BAM_CSOFT_CLIP);
    int first = part == SPLIT_PART ? own->left_clip : 0;
    char *end = sequence;
    for (const uint8_t *base = read->bases + first, *stop = read->bases + plan->length; base < stop;
         base += 2)
        *end++ = (char)(base[0] << 4 | base[1]);
    end = put_bytes(end, read->qualities + first, plan->length - first);
    end = put_tags(end, plan, read, part, &mate, lane_of(options, fragment->rank));
    out->l += end - start;

    int position = own->segment.position;
    char *field = put_integer(start, end - start - 4, 4);
    field = put_integer(field, own->segment.contig, 4);
    field = put_integer(field, position, 4);
    field = put_integer(field, cigar - name, 1);
    field = put_integer(field, plan->mapq, 1);
    field =
        put_integer(field, hts_reg2bin(position, position + (own->span ? own->span : 1), 14, 5), 2);
    field = put_integer(field, (sequence - cigar) / 4, 2);
    field = put_integer(field, plan->flag | (part == SPLIT_PART ? plan->split_flag : 0), 2);
    field = put_integer(field, plan->length - first, 4);
    field = put_integer(field, mate.segment.contig, 4);
    field = put_integer(field, mate.segment.position, 4);
    put_integer(field, template_length(plan->flag, own, &mate), 4);
}
