#include "io/reference.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/system.h"
#include "io/fasta.h"
#include "io/htslib.h"

enum piece_state { PIECE_ABSENT, PIECE_LOADING, PIECE_LOADED };

/* How far past a piece that another thread is loading to look for one to load meanwhile. */
enum { READ_AHEAD = 16 };

struct reference {
    struct genome genome;
    struct contig *contigs;
    uint8_t *bases;
    struct fasta fasta;
    const struct fasta_entry **entries; /* for each contig */
    struct team *team;
    uint8_t *states;
    uint32_t n_pieces;
    pthread_mutex_t lock;
    pthread_cond_t piece_done;
};

static size_t bases_size(const struct reference *reference)
{
    return (size_t)reference->n_pieces * GENOME_PIECE / 2;
}

static int match_contigs(struct reference *reference, sam_hdr_t *header, bool ignore_length,
                         struct error *error)
{
    for (int i = 0; i < reference->fasta.n_entries && sam_hdr_nref(header) > 0; i++) {
        const struct fasta_entry *entry = &reference->fasta.entries[i];
        int id = sam_hdr_name2tid(header, entry->name);
        if (id < -1)
            return fail(error, "cannot parse the header: %s", htslib_cause());
        if (id < 0 || strcmp(sam_hdr_tid2name(header, id), entry->name) != 0)
            continue;
        if (!ignore_length && (int64_t)entry->length != sam_hdr_tid2len(header, id))
            return fail(
                error,
                "%s: contig %s has %" PRIu64 " bases here but %" PRId64 " in the header, so "
                "this is not the reference that the reads were aligned to "
                "(--ignore-reference-length uses it anyway)",
                reference->fasta.path, entry->name, entry->length, sam_hdr_tid2len(header, id));
        reference->entries[id] = entry;
        reference->contigs[id].known = (uint32_t)MIN_OF(entry->length, INT32_MAX);
    }
    return 0;
}

static int lay_out_bases(struct reference *reference, struct error *error)
{
    uint64_t total = 0;
    for (int i = 0; i < reference->genome.n_contigs; i++) {
        reference->contigs[i].start = total;
        total += round_up(reference->contigs[i].known, 2);
    }
    reference->n_pieces = (uint32_t)((total + BUFFER_PADDING) / GENOME_PIECE + 1);
    reference->states = calloc(reference->n_pieces, 1);
    reference->genome.bases = reference->bases = pages_allocate(bases_size(reference));
    return reference->states && reference->bases ? 0 : fail_memory(error);
}

int reference_open(const char *path, sam_hdr_t *header, bool ignore_length, struct team *team,
                   struct reference **opened, struct error *error)
{
    int n_contigs = sam_hdr_nref(header);
    struct reference *reference = *opened = malloc(sizeof *reference);
    if (!reference)
        return fail_memory(error);
    *reference = (struct reference){.contigs = calloc((size_t)n_contigs + 1, sizeof(struct contig)),
                                    .entries = calloc((size_t)n_contigs + 1, sizeof(void *)),
                                    .team = team,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .piece_done = PTHREAD_COND_INITIALIZER};
    if (!reference->contigs || !reference->entries)
        return fail_memory(error);
    reference->genome = (struct genome){.contigs = reference->contigs, .n_contigs = n_contigs};
    for (int i = 0; i < n_contigs; i++)
        reference->contigs[i].length = saturate_u32((uint64_t)sam_hdr_tid2len(header, i));
    if (!path)
        return 0;
    if (fasta_open(&reference->fasta, path, team, error) ||
        match_contigs(reference, header, ignore_length, error))
        return -1;
    return lay_out_bases(reference, error);
}

void reference_close(struct reference *reference)
{
    if (!reference)
        return;
    fasta_close(&reference->fasta);
    pages_release(reference->bases, bases_size(reference));
    free(reference->contigs);
    free(reference->entries);
    free(reference->states);
    free(reference);
}

const struct genome *reference_genome(const struct reference *reference)
{
    return &reference->genome;
}

uint32_t reference_n_pieces(const struct reference *reference)
{
    return reference->n_pieces;
}

static int read_piece(struct reference *reference, uint32_t piece, struct error *error)
{
    const struct contig *contigs = reference->contigs;
    uint64_t first = (uint64_t)piece * GENOME_PIECE, end = first + GENOME_PIECE;
    int id = 0, n_contigs = reference->genome.n_contigs;
    for (int step = 1 << 30; step; step /= 2)
        if (step < n_contigs - id && contigs[id + step].start <= first)
            id += step;
    for (; id < n_contigs && contigs[id].start < end; id++) {
        uint64_t start = contigs[id].start, from = MAX_OF(first, start);
        uint64_t until = MIN_OF(end, start + contigs[id].known);
        if (from < until && fasta_pack(&reference->fasta, reference->entries[id], from - start,
                                       until - start, reference->bases + from / 2, error))
            return -1;
    }
    return 0;
}

/* A piece that fails goes back to being absent, so that whoever needs it meets the error. */
static int load_unlocked(struct reference *reference, uint32_t piece, struct error *error)
{
    reference->states[piece] = PIECE_LOADING;
    pthread_mutex_unlock(&reference->lock);
    int status = read_piece(reference, piece, error);
    pthread_mutex_lock(&reference->lock);
    reference->states[piece] = status ? PIECE_ABSENT : PIECE_LOADED;
    pthread_cond_broadcast(&reference->piece_done);
    return status;
}

struct loading {
    struct reference *reference;
    const uint32_t *pieces;
};

static int load_piece(void *context, size_t index, struct error *error)
{
    const struct loading *job = context;
    struct reference *reference = job->reference;
    uint32_t piece = job->pieces[index], next = piece + 1;
    uint32_t end = MIN_OF(piece + READ_AHEAD, reference->n_pieces);
    int status = 0;
    pthread_mutex_lock(&reference->lock);
    while (reference->states[piece] != PIECE_LOADED && status == 0) {
        struct error not_yet_needed;
        if (reference->states[piece] == PIECE_ABSENT)
            status = load_unlocked(reference, piece, error);
        else if (next >= end)
            pthread_cond_wait(&reference->piece_done, &reference->lock);
        else if (reference->states[next++] == PIECE_ABSENT)
            load_unlocked(reference, next - 1, &not_yet_needed);
    }
    pthread_mutex_unlock(&reference->lock);
    return status;
}

int reference_load(struct reference *reference, const uint32_t *pieces, size_t count,
                   struct error *error)
{
    struct loading job = {reference, pieces};
    return team_try(reference->team, count, load_piece, &job, error);
}

static const char *without_chr(const char *name)
{
    return strncasecmp(name, "chr", 3) == 0 ? name + 3 : name;
}

bool contig_names_alike(const char *one, const char *other)
{
    return strcasecmp(without_chr(one), without_chr(other)) == 0;
}

const char *reference_near_name(const struct reference *reference, const char *name)
{
    for (int i = 0; i < reference->fasta.n_entries; i++)
        if (contig_names_alike(reference->fasta.entries[i].name, name))
            return reference->fasta.entries[i].name;
    return NULL;
}
