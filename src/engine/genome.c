/* Getting the reference to where the back end can read it. */
#include "engine/engine.h"

enum { PIECE_SIZE = GENOME_PIECE / 2 };

uint64_t genome_size(const struct engine *engine)
{
    return reference_genome(engine->reference)->bases
               ? (uint64_t)reference_n_pieces(engine->reference) * PIECE_SIZE
               : 0;
}

int share_genome(struct engine *engine, struct error *error)
{
    struct device *device = &engine->device;
    const struct genome *host = reference_genome(engine->reference);
    size_t n_pieces = reference_n_pieces(engine->reference);
    engine->genome = *host;
    if (engine->backend->on_host)
        return 0;
    size_t size = (size_t)host->n_contigs * sizeof *host->contigs;
    engine->genome.contigs = buffer_reserve(device, &engine->contigs, size);
    device_copy(device, engine->contigs.data, host->contigs, size);
    if (host->bases) {
        engine->genome.bases = buffer_reserve(device, &engine->bases, genome_size(engine));
        if (!(engine->pieces_sent = calloc(n_pieces, sizeof(bool))))
            return fail_memory(error);
    }
    return device_wait(device, error);
}

static int send_pieces(struct engine *engine, const uint32_t *pieces, size_t count,
                       struct error *error)
{
    const uint8_t *bases = reference_genome(engine->reference)->bases;
    pthread_mutex_lock(&engine->lock);
    for (size_t i = 0; i < count; i++) {
        size_t offset = (size_t)pieces[i] * PIECE_SIZE;
        if (!engine->pieces_sent[pieces[i]])
            device_copy(&engine->device, (uint8_t *)engine->bases.data + offset, bases + offset,
                        PIECE_SIZE);
        engine->pieces_sent[pieces[i]] = true;
    }
    int status = device_wait(&engine->device, error);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

int provide_bases(struct slot *slot, struct error *error)
{
    struct engine *engine = slot->engine;
    size_t count = slot->status.n_wanted;
    if (count == 0)
        return 0;
    const uint32_t *pieces = buffer_fetch(&slot->device, &slot->wanted, count * sizeof *pieces);
    if (device_wait(&slot->device, error) ||
        reference_load(engine->reference, pieces, count, error))
        return -1;
    return engine->backend->on_host ? 0 : send_pieces(engine, pieces, count, error);
}
