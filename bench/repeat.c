/* bamsift-repeat: makes a large BAM file, and its reference, from a small real one.
 *
 * The stretches of the genome that the reads cover are joined into a *tile*, and tiles are laid end
 * to end on new contigs. Each gets a copy of the reads under new names. So depth is as it was, and
 * a record's copies lie further apart than DEFLATE can see, if the input is over 64 KB inflated. */
#include "simulate/allocate.h"
#include "simulate/files.h"
#include "simulate/random.h"

#include <getopt.h>
#include <htslib/faidx.h>
#include <htslib/sam.h>
#include <inttypes.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, CONTIG_LENGTH = 250000000, MAX_NAME = 256 };

static const char usage[] = "usage: bamsift-repeat IN.bam --bases N [--sorted] -o OUT.bam\n"
                            "                      [--from IN.fa --reference OUT.fa]";

/* What the reads cover of a contig, and where that begins in a tile. */
struct stretch {
    hts_pos_t start, end, offset;
};

struct sample {
    sam_hdr_t *header;
    bam1_t **records;
    int64_t n_records, n_bases;
    struct stretch *stretches;
    hts_pos_t tile_size;
    int64_t n_copies, copies_per_contig;
};

static void check(bool succeeded, const char *action)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "cannot %s", action);
}

static void cover(struct sample *sample, const bam1_t *record)
{
    struct stretch *stretch = &sample->stretches[record->core.tid];
    if (!stretch->end || record->core.pos < stretch->start)
        stretch->start = record->core.pos;
    if (bam_endpos(record) > stretch->end)
        stretch->end = bam_endpos(record);
}

static struct sample read_sample(const char *path, int64_t n_bases)
{
    samFile *file = sam_open(path, "r");
    struct sample sample = {.header = file ? sam_hdr_read(file) : NULL};
    check(sample.header, "read the input's header");
    sample.stretches = must_have(calloc(sam_hdr_nref(sample.header) + 1, sizeof(struct stretch)));
    kstring_t list = KS_INITIALIZE;
    bam1_t *record = must_have(bam_init1());
    int status;
    while ((status = sam_read1(file, sample.header, record)) >= 0) {
        reserve(&list, sizeof(bam1_t *));
        list.l += sizeof(bam1_t *);
        sample.records = (void *)list.s;
        sample.records[sample.n_records++] = must_have(bam_dup1(record));
        sample.n_bases += record->core.l_qseq;
        if (record->core.tid >= 0)
            cover(&sample, record);
    }
    check(status == -1 && sam_close(file) == 0, "read the input");
    check(sample.n_bases > 0, "repeat reads that have no bases");
    bam_destroy1(record);

    for (int contig = 0; contig < sam_hdr_nref(sample.header); contig++) {
        sample.stretches[contig].offset = sample.tile_size;
        sample.tile_size += sample.stretches[contig].end - sample.stretches[contig].start;
    }
    check(sample.tile_size <= INT32_MAX, "fit the reads on one contig");
    sample.n_copies = (n_bases + sample.n_bases - 1) / sample.n_bases;
    sample.copies_per_contig = 1 + CONTIG_LENGTH / (sample.tile_size + 1);
    return sample;
}

static int64_t copies_on(const struct sample *sample, int contig)
{
    int64_t left = sample->tile_size ? sample->n_copies - contig * sample->copies_per_contig : 0;
    return left < sample->copies_per_contig ? left : sample->copies_per_contig;
}

static void write_reference(const struct sample *sample, const char *source, const char *path)
{
    faidx_t *genome = fai_load(source);
    check(genome, "read the reference");
    char *tile = memset(must_have(malloc(sample->tile_size + 1)), 'N', sample->tile_size);
    for (int contig = 0; contig < sam_hdr_nref(sample->header); contig++) {
        struct stretch stretch = sample->stretches[contig];
        if (!stretch.end)
            continue;
        hts_pos_t length;
        char *bases = faidx_fetch_seq64(genome, sam_hdr_tid2name(sample->header, contig),
                                        stretch.start, stretch.end - 1, &length);
        check(bases, "find a contig in the reference");
        memcpy(tile + stretch.offset, bases, length);
        free(bases);
    }
    fai_destroy(genome);

    enum { LINE_LENGTH = 60 };
    struct file fasta = create_file(path);
    for (int contig = 0; copies_on(sample, contig) > 0; contig++) {
        fprintf(fasta.stream, ">chr%d\n", contig + 1);
        hts_pos_t size = copies_on(sample, contig) * sample->tile_size;
        for (hts_pos_t done = 0, in_tile = 0; done++ < size;) {
            putc_unlocked(tile[in_tile++], fasta.stream);
            in_tile = in_tile == sample->tile_size ? 0 : in_tile;
            if (done % LINE_LENGTH == 0 || done == size)
                putc_unlocked('\n', fasta.stream);
        }
    }
    close_file(fasta);
    free(tile);
    check(fai_build(path) == 0, "index the new reference");
}

static sam_hdr_t *make_header(const struct sample *sample, bool sorted)
{
    kstring_t text = KS_INITIALIZE;
    ksprintf(&text, "@HD\tVN:1.6\tSO:%s\n", sorted ? "coordinate" : "unsorted");
    for (int contig = 0; copies_on(sample, contig) > 0; contig++)
        ksprintf(&text, "@SQ\tSN:chr%d\tLN:%" PRId64 "\n", contig + 1,
                 copies_on(sample, contig) * sample->tile_size);
    kstring_t line = KS_INITIALIZE;
    for (int i = 0; sam_hdr_find_line_pos(sample->header, "RG", i, &line) == 0; i++)
        ksprintf(&text, "%s\n", line.s);
    sam_hdr_t *header = must_have(sam_hdr_parse(text.l, text.s));
    ks_free(&line);
    ks_free(&text);
    return header;
}

/* A mate that lies outside the tile is put at the nearest edge. */
static void move_to_copy(const struct sample *sample, int64_t copy, int32_t *contig,
                         hts_pos_t *position)
{
    if (*contig < 0)
        return;
    struct stretch stretch = sample->stretches[*contig];
    hts_pos_t place = stretch.offset + *position - stretch.start;
    place = place < 0 ? 0 : place < sample->tile_size ? place : sample->tile_size - 1;
    *contig = sample->tile_size ? (int32_t)(copy / sample->copies_per_contig) : -1;
    *position =
        sample->tile_size ? copy % sample->copies_per_contig * sample->tile_size + place : -1;
}

static void write_copy(const struct sample *sample, const bam1_t *original, int64_t copy,
                       bam1_t *record, samFile *file)
{
    char name[MAX_NAME + 24];
    snprintf(name, sizeof name, "%" PRId64 "_%s", copy, bam_get_qname(original));
    check(bam_copy1(record, original) && bam_set_qname(record, name) == 0, "rename a read");
    bam1_core_t *core = &record->core;
    move_to_copy(sample, copy, &core->tid, &core->pos);
    move_to_copy(sample, copy, &core->mtid, &core->mpos);
    core->bin = hts_reg2bin(core->pos, bam_endpos(record), 14, 5);
    check(sam_write1(file, file->bam_header, record) >= 0, "write the output");
}

static uint64_t hash_name(const bam1_t *record)
{
    struct random random = {0};
    for (const char *letter = bam_get_qname(record); *letter; letter++)
        random.state = random_bits(&random) + *letter;
    return random_bits(&random);
}

static int compare_places(const void *left, const void *right)
{
    const bam1_core_t *a = &(*(bam1_t *const *)left)->core, *b = &(*(bam1_t *const *)right)->core;
    if (a->tid != b->tid)
        return (uint32_t)a->tid < (uint32_t)b->tid ? -1 : 1;
    return (a->pos > b->pos) - (a->pos < b->pos);
}

static int compare_hashes(const void *left, const void *right)
{
    const bam1_t *a = *(bam1_t *const *)left, *b = *(bam1_t *const *)right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->core.flag & BAM_FREAD2) - (b->core.flag & BAM_FREAD2);
}

/* Unsorted, mates are adjacent and each template goes through the copies from a start of its own.
 */
static void write_records(const struct sample *sample, bool sorted, samFile *file)
{
    for (int64_t i = 0; i < sample->n_records; i++)
        sample->records[i]->id = sorted ? 0 : hash_name(sample->records[i]) >> 1;
    qsort(sample->records, sample->n_records, sizeof(bam1_t *),
          sorted ? compare_places : compare_hashes);
    bam1_t *record = must_have(bam_init1());
    for (int last = 0; last <= sorted; last++) {
        for (int64_t round = 0; round < sample->n_copies; round++) {
            for (int64_t i = 0; i < sample->n_records; i++) {
                const bam1_t *original = sample->records[i];
                int64_t copy = (int64_t)((original->id + round) % sample->n_copies);
                if (last == (sorted && original->core.tid < 0))
                    write_copy(sample, original, copy, record, file);
            }
        }
    }
    bam_destroy1(record);
}

int main(int argc, char **argv)
{
    static const struct option names[] = {
        {"bases", required_argument, NULL, 'b'},
        {"sorted", no_argument, NULL, 's'},
        {"from", required_argument, NULL, 'f'},
        {"reference", required_argument, NULL, 'r'},
        {NULL, 0, NULL, 0},
    };
    const char *source = NULL, *reference = NULL, *output = NULL;
    int64_t n_bases = 0;
    bool sorted = false;
    for (int option; (option = getopt_long(argc, argv, "o:", names, NULL)) != -1;) {
        if (option == '?')
            errx(EXIT_USAGE, "%s", usage);
        n_bases = option == 'b' ? hts_parse_decimal(optarg, NULL, 0) : n_bases;
        source = option == 'f' ? optarg : source;
        reference = option == 'r' ? optarg : reference;
        output = option == 'o' ? optarg : output;
        sorted |= option == 's';
    }
    if (optind != argc - 1 || n_bases < 1 || !output || !source != !reference)
        errx(EXIT_USAGE, "%s", usage);

    static struct sample sample;
    sample = read_sample(argv[optind], n_bases);
    if (reference)
        write_reference(&sample, source, reference);
    samFile *file = sam_open(output, "wb");
    check(file && hts_set_threads(file, (int)sysconf(_SC_NPROCESSORS_ONLN)) == 0,
          "open the output");
    file->bam_header = make_header(&sample, sorted);
    check(sam_hdr_write(file, file->bam_header) == 0, "write the output");
    write_records(&sample, sorted, file);
    check(sam_close(file) == 0, "write the output");
    return 0;
}
