#include "io/composition.h"

#include <pthread.h>

/* Three counts share a word, each wide enough for a whole piece. */
enum { FIELD_BITS = 21, FIELD_MASK = (1 << FIELD_BITS) - 1 };
_Static_assert((int)GENOME_PIECE <= (int)FIELD_MASK, "a piece's counts would overflow");

static uint64_t counts_of_byte[256];

static uint64_t counts_of_base(uint32_t base)
{
    return (uint64_t)(base == BASE_C || base == BASE_G) |
           (uint64_t)(base == BASE_A || base == BASE_T) << FIELD_BITS |
           (uint64_t)(base == BASE_N) << 2 * FIELD_BITS;
}

static void fill_table(void)
{
    for (uint32_t byte = 0; byte < COUNT_OF(counts_of_byte); byte++)
        counts_of_byte[byte] = counts_of_base(byte >> 4) + counts_of_base(byte & 15);
}

static uint64_t count_in_piece(const uint8_t *bases, uint64_t from, uint64_t until)
{
    uint64_t counts = from % 2 ? counts_of_base(base_at(bases, from++)) : 0;
    for (uint64_t byte = from / 2; byte < until / 2; byte++)
        counts += counts_of_byte[bases[byte]];
    return counts + (until % 2 ? counts_of_base(base_at(bases, until - 1)) : 0);
}

int count_composition(struct reference *reference, struct span span, struct composition *counts,
                      struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    const struct genome *genome = reference_genome(reference);
    const struct contig *contig = &genome->contigs[span.contig];
    uint64_t from = contig->start + span.start,
             end = contig->start + MIN_OF(span.end, contig->known);
    *counts = (struct composition){0};
    while (from < end) {
        uint32_t piece = (uint32_t)(from / GENOME_PIECE);
        uint64_t until = MIN_OF(end, (piece + 1ULL) * GENOME_PIECE);
        if (reference_load(reference, &piece, 1, error))
            return -1;
        uint64_t fields = count_in_piece(genome->bases, from, until);
        counts->gc += fields & FIELD_MASK;
        counts->at += fields >> FIELD_BITS & FIELD_MASK;
        counts->n += fields >> 2 * FIELD_BITS;
        from = until;
    }
    return 0;
}
