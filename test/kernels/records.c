/* Mutated records: a back end must refuse just those that the plain CPU passes refuse, and count
 * the errors of the others alike. */
#include "cpu/cpu.h"
#include "kernels.h"

enum { N_CONTIGS = 2, CONTIG_LENGTH = 4000, LARGEST_RECORD = 256, REFUSED = 0xee };

static uint32_t write_sound_record(struct trial *trial, uint8_t *start)
{
    static const char tags[] =
        "NMC\2MDZ5A3^AC9\0XBBs\2\0\0\0\1\0\2\0CGBI\2\0\0\0\x40\0\0\0\x14\0\0\0RGZa";
    uint32_t first = random_extreme(trial, 1, 30), last = random_extreme(trial, 1, 30),
             length = first + last;
    const uint32_t cigar[] = {bam_cigar_gen(first, BAM_CMATCH), bam_cigar_gen(2, BAM_CDEL),
                              bam_cigar_gen(last, BAM_CMATCH)};
    uint8_t *at = start + AT_NAME;
    memset(start, 0, AT_NAME);
    store_u32(start + AT_POSITION, random_extreme(trial, 0, CONTIG_LENGTH));
    start[AT_NAME_SIZE] = 2;
    start[AT_N_CIGAR] = COUNT_OF(cigar);
    store_u32(start + AT_LENGTH, length);
    at = mempcpy(mempcpy(at, "r", 2), cigar, sizeof cigar);
    for (uint32_t i = 0; i < (length + 1) / 2 + length; i++)
        *at++ = (uint8_t)random_bits(trial);
    uint32_t size = (uint32_t)((uint8_t *)mempcpy(at, tags, sizeof tags) - start);
    store_u32(start, size - 4);
    return size;
}

/* Length words are left to the check of `split`. */
static struct batch make_mutants(struct trial *trial, uint32_t count, size_t *size)
{
    struct batch batch = {host_buffer(trial, (size_t)count * LARGEST_RECORD),
                          host_buffer(trial, count * sizeof(uint32_t)), count};
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *start = batch.bytes + (batch.offsets[i] = (uint32_t)*size);
        uint32_t own = write_sound_record(trial, start);
        for (uint32_t j = random_extreme(trial, 1, 4); j > 0; j--)
            start[4 + random_below(trial, own - 4)] ^=
                (uint8_t)(one_in(trial, 2) ? 1U << random_below(trial, 8) : random_bits(trial));
        *size += own;
    }
    return batch;
}

struct results {
    const uint8_t *verdicts;
    const struct measure *measures;
};

static struct results judge(struct trial *trial, const struct batch *batch, size_t size,
                            const uint8_t *bases)
{
    static const struct contig contigs[N_CONTIGS] = {{0, CONTIG_LENGTH, CONTIG_LENGTH}, {0, 99, 0}};
    static const struct status clear;
    uint32_t count = batch->count, *sound = host_buffer(trial, count * sizeof *sound);
    struct work work = {.recipe = {.reads_tags = true, .counting.sources = UINT32_MAX},
                        .genome = {upload(trial, contigs, sizeof contigs),
                                   upload(trial, bases, CONTIG_LENGTH / 2), N_CONTIGS},
                        .batch = {upload(trial, batch->bytes, size),
                                  upload(trial, batch->offsets, count * sizeof(uint32_t)), count},
                        .status = upload(trial, &clear, sizeof clear),
                        .verdicts =
                            upload(trial, memset(host_buffer(trial, count), REFUSED, count), count),
                        .failures = device_buffer(trial, count * sizeof *work.failures),
                        .measures = device_buffer(trial, count * sizeof *work.measures)};
    trial->backend->run(trial->queue, PASS_check_record, &work, count);
    const uint8_t *verdicts = download(trial, work.verdicts);
    work.batch.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (verdicts[i] != REFUSED)
            sound[work.batch.count++] = batch->offsets[i];
    work.batch.offsets = upload(trial, sound, count * sizeof *sound);
    trial->backend->run(trial->queue, PASS_check_record, &work, work.batch.count);
    trial->backend->run(trial->queue, PASS_count_record_errors, &work, work.batch.count);
    return (struct results){verdicts, download(trial, work.measures)};
}

void check_mutant_records(struct trial *trial)
{
    struct trial plain = {.kernel = trial->kernel, .backend = cpu_backend(CPU_BASELINE)};
    uint8_t *bases = host_buffer(trial, CONTIG_LENGTH / 2);
    size_t size = 0;
    for (int i = 0; i < CONTIG_LENGTH / 2; i++)
        bases[i] = (uint8_t)random_bits(trial);
    struct batch batch = make_mutants(trial, trial->quick ? FEW_MUTANTS : MANY_MUTANTS, &size);
    plain.queue = plain.backend->queue_new(NULL);
    struct results wanted = judge(&plain, &batch, size, bases),
                   got = judge(trial, &batch, size, bases);
    uint32_t n_sound = 0;
    for (uint32_t i = 0; i < batch.count; i++) {
        bool sound = wanted.verdicts[i] != REFUSED;
        const struct measure *a = &wanted.measures[n_sound], *b = &got.measures[n_sound];
        expect(trial,
               got.verdicts[i] == wanted.verdicts[i] &&
                   (!sound ||
                    (a->counted == b->counted &&
                     (!a->counted || memcmp(&a->errors, &b->errors, sizeof a->errors) == 0))),
               "mutant %u", i);
        n_sound += sound;
    }
    expect(trial, n_sound > batch.count / 10 && n_sound < batch.count / 10 * 9, "%u were sound",
           n_sound);
    release_buffers(&plain);
    plain.backend->queue_free(plain.queue);
}
