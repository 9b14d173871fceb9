#include "genome.h"

#include "allocate.h"
#include "files.h"

#include <htslib/hts.h>
#include <inttypes.h>

enum { GC_WINDOW = 16384, LINE_LENGTH = 60 };

static const double snp_rate = 0.002;

/* Each window has its own GC content, around the human 41%. */
static void fill_window(uint8_t *bases, int length, struct random random)
{
    enum { A = 0x11, C = 0x22, G = 0x44, T = 0x88 };
    int gc_limit = (int)(256 * (0.41 + 0.05 * random_normal(&random)));
    uint8_t base_of[256];
    for (int i = 0; i < 256; i++)
        base_of[i] = i < gc_limit ? (i & 1 ? C : G) : (i & 1 ? A : T);

    uint64_t bits = 0;
    for (int i = 0; i < length; i++, bits >>= 8) {
        if (i % 8 == 0)
            bits = random_bits(&random);
        bases[i] = base_of[bits & 255];
    }
    for (int i = random_wait(&random, snp_rate); i < length;
         i += 1 + random_wait(&random, snp_rate)) {
        uint8_t reference = bases[i] & BASE_MASK;
        bases[i] = (uint8_t)(reference | random_other_base(&random, reference) << 4);
    }
}

struct genome make_genome(uint64_t seed, int64_t size, int n_contigs)
{
    struct genome genome = {
        .bases = must_have(malloc(size)),
        .size = size,
        .starts = must_have(calloc(n_contigs + 1, sizeof *genome.starts)),
        .n_contigs = n_contigs,
    };
    /* Lengths fall evenly from 1.4 to 0.6 times the mean. */
    for (int contig = 1; contig < n_contigs; contig++) {
        double share = (double)contig / n_contigs;
        genome.starts[contig] = (int64_t)((double)size * share * (1.4 - 0.4 * share));
    }
    genome.starts[n_contigs] = size;

    for (int64_t start = 0; start < size; start += GC_WINDOW) {
        int length = size - start < GC_WINDOW ? (int)(size - start) : GC_WINDOW;
        fill_window(genome.bases + start, length, random_stream(seed, FOR_GENOME, start));
    }
    return genome;
}

void free_genome(struct genome *genome)
{
    free(genome->bases);
    free(genome->starts);
}

int contig_at(const struct genome *genome, int64_t offset)
{
    int low = 0, high = genome->n_contigs;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (genome->starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Returns the bytes written. */
static int64_t write_lines(struct file fasta, const uint8_t *bases, int length)
{
    int64_t written = 0;
    for (int start = 0; start < length; start += LINE_LENGTH) {
        char line[LINE_LENGTH + 1];
        int n_bases = length - start < LINE_LENGTH ? length - start : LINE_LENGTH;
        for (int i = 0; i < n_bases; i++)
            line[i] = seq_nt16_str[bases[start + i] & BASE_MASK];
        line[n_bases] = '\n';
        write_file(fasta, line, n_bases + 1);
        written += n_bases + 1;
    }
    return written;
}

void write_reference(const struct genome *genome, const char *path)
{
    kstring_t index_path = KS_INITIALIZE;
    reserve(&index_path, strlen(path) + sizeof ".fai");
    ksprintf(&index_path, "%s.fai", path);
    struct file fasta = create_file(path), index = create_file(index_path.s);

    /* The index is written as we go: fai_build would read the whole file again. */
    int64_t offset = 0;
    for (int contig = 0; contig < genome->n_contigs; contig++) {
        int length = contig_length(genome, contig);
        offset += fprintf(fasta.stream, ">" CONTIG_PREFIX "%d\n", contig + 1);
        fprintf(index.stream, CONTIG_PREFIX "%d\t%d\t%" PRId64 "\t%d\t%d\n", contig + 1, length,
                offset, LINE_LENGTH, LINE_LENGTH + 1);
        offset += write_lines(fasta, genome->bases + genome->starts[contig], length);
    }
    close_file(fasta);
    close_file(index);
    ks_free(&index_path);
}
