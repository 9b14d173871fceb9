#include "census/long_cycles.h"

#include <pthread.h>
#include <stdatomic.h>

#include "stage/cycle_events.h"

enum { TILE = 512, N_LOCKS = 256, READS_AT_A_TIME = 64 };

/* A row takes memory when it is first counted in. Its counters are narrow to halve that, and no
 * counter can pass the number of long reads, which is checked. */
struct tile {
    uint32_t *rows[N_CYCLE_ROWS];
};

struct long_cycles {
    struct tile *tiles[MOST_CYCLES / TILE];
    pthread_mutex_t locks[N_LOCKS];
    atomic_uint_fast64_t n_reads;
    atomic_bool out_of_memory;
};

struct long_cycles *long_cycles_new(void)
{
    struct long_cycles *cycles = calloc(1, sizeof *cycles);
    for (int i = 0; cycles && i < N_LOCKS; i++)
        pthread_mutex_init(&cycles->locks[i], NULL);
    return cycles;
}

void long_cycles_free(struct long_cycles *cycles)
{
    for (size_t i = 0; cycles && i < COUNT_OF(cycles->tiles); i++) {
        for (uint32_t row = 0; cycles->tiles[i] && row < N_CYCLE_ROWS; row++)
            free(cycles->tiles[i]->rows[row]);
        free(cycles->tiles[i]);
    }
    free(cycles);
}

/* Holds one tile's lock for as long as counts fall in it. */
struct cursor {
    struct long_cycles *cycles;
    struct tile *tile;
    uint64_t number;
};

static void leave_tile(struct cursor *cursor)
{
    if (cursor->tile)
        pthread_mutex_unlock(&cursor->cycles->locks[cursor->number % N_LOCKS]);
    cursor->tile = NULL;
}

static bool enter_tile(struct cursor *cursor, uint64_t number)
{
    struct long_cycles *cycles = cursor->cycles;
    leave_tile(cursor);
    pthread_mutex_lock(&cycles->locks[number % N_LOCKS]);
    if (!cycles->tiles[number] && !(cycles->tiles[number] = calloc(1, sizeof(struct tile)))) {
        cycles->out_of_memory = true;
        pthread_mutex_unlock(&cycles->locks[number % N_LOCKS]);
    }
    *cursor = (struct cursor){cycles, cycles->tiles[number], number};
    return cursor->tile;
}

SHARED void count_in_tile(const struct cursor *cursor, uint32_t row, uint64_t cycle)
{
    uint32_t **counts = &cursor->tile->rows[row];
    if (*counts || (*counts = calloc(TILE, sizeof **counts)))
        (*counts)[cycle % TILE]++;
    else
        cursor->cycles->out_of_memory = true;
}

static void count_event(void *table, uint32_t row, uint64_t cycle)
{
    struct cursor *cursor = table;
    if (cycle >= DENSE_CYCLES && cycle < MOST_CYCLES &&
        ((cursor->tile && cursor->number == cycle / TILE) || enter_tile(cursor, cycle / TILE)))
        count_in_tile(cursor, row, cycle);
}

struct long_job {
    struct long_cycles *cycles;
    const struct batch *batch;
    const struct placement *placements;
    const struct genome *genome;
};

static void count_events(struct cursor *cursor, const struct record *r, const struct genome *genome,
                         uint64_t unclipped)
{
    for (struct cigar_walk walk = cigar_begin(r); cigar_next(&walk);)
        if (indel_cycle(r, &walk) >= 0)
            count_event(cursor, indel_row(r, &walk), (uint64_t)indel_cycle(r, &walk));
    if (genome && record_meets_reference(r, genome))
        count_mismatch_cycles(r, genome, unclipped, count_event, cursor);
}

static void count_bases(const struct cursor *cursor, const struct record *r)
{
    const struct cursor own = *cursor;
    const struct record read = *r;
    uint32_t fragment = record_fragment(r),
             end = MIN_OF((uint32_t)(own.number + 1) * TILE, read.length);
    bool reverse = read.flag & BAM_FREVERSE;
    for (uint32_t cycle = MAX_OF((uint32_t)own.number * TILE, DENSE_CYCLES); cycle < end; cycle++) {
        uint32_t at = reverse ? read.length - 1 - cycle : cycle;
        count_in_tile(&own, quality_row(fragment, read.qualities[at]), cycle);
        count_in_tile(&own, letter_row(fragment, reverse, letter_of_base(base_at(read.bases, at))),
                      cycle);
    }
}

/* Bases go tile by tile, so that the reads share a tile's trip into the cache. */
static void count_share(void *context, size_t share)
{
    const struct long_job *job = context;
    struct cursor cursor = {.cycles = job->cycles};
    struct record reads[READS_AT_A_TIME];
    uint32_t n_reads = 0, first = (uint32_t)share * READS_AT_A_TIME, longest = 0;
    for (uint32_t i = first; i < MIN_OF(first + READS_AT_A_TIME, job->batch->count); i++) {
        struct record r = batch_record(job->batch, i);
        uint64_t unclipped = r.length + cigar_totals(&r).hard_clipped;
        if (unclipped <= DENSE_CYCLES)
            continue;
        job->cycles->n_reads++;
        if (job->placements[i].uses & USE_STATS_ALIGNMENT)
            count_events(&cursor, &r, job->genome, unclipped);
        if (job->placements[i].uses & USE_CYCLES) {
            reads[n_reads++] = r;
            longest = MAX_OF(longest, r.length);
        }
    }
    for (uint32_t tile = 0; tile * TILE < longest && enter_tile(&cursor, tile); tile++)
        for (uint32_t i = 0; i < n_reads; i++)
            count_bases(&cursor, &reads[i]);
    leave_tile(&cursor);
}

int count_long_cycles(struct long_cycles *cycles, const struct batch *batch,
                      const struct placement *placements, const struct genome *genome,
                      struct team *team, struct error *error)
{
    struct long_job job = {cycles, batch, placements, genome};
    team_for(team, round_up(batch->count, READS_AT_A_TIME) / READS_AT_A_TIME, count_share, &job);
    if (cycles->n_reads > UINT32_MAX)
        return fail(error, "stats takes at most %u reads of over %d bases; use qc", UINT32_MAX,
                    DENSE_CYCLES);
    return cycles->out_of_memory ? fail_memory(error) : 0;
}

uint64_t long_cycles_at(const struct long_cycles *cycles, uint32_t row, uint64_t cycle)
{
    const struct tile *tile = cycle < MOST_CYCLES ? cycles->tiles[cycle / TILE] : NULL;
    return tile && tile->rows[row] ? tile->rows[row][cycle % TILE] : 0;
}
