/* Shards: runs of whole contigs with about as many records each. Unplaced records go last. */
#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "io/htslib.h"
#include "io/index_files.h"
#include "io/source_bytes.h"

/* Only a BAM's index counts records. */
static uint64_t weight_of(const struct source *source, const hts_idx_t *index, int contig)
{
    uint64_t mapped = 0, unmapped = 0;
    if (!index)
        return (uint64_t)sam_hdr_tid2len(source->header, contig);
    if (contig < hts_idx_nseq(index))
        hts_idx_get_stat(index, contig, &mapped, &unmapped);
    return mapped + unmapped;
}

/* A contig goes to the shard that its middle falls in, but the last one with records always goes to
 * the last shard. firsts[i] receives the first contig with records from shard i + 1 on, or -1. */
static void deal_contigs(const struct source *source, const hts_idx_t *index,
                         int firsts[MOST_SHARDS])
{
    const uint32_t n_shards = source->options->shard.count;
    uint64_t placed = 0, before = 0, unplaced = index ? hts_idx_get_n_no_coor(index) : 0;
    uint32_t next = 0;
    for (int contig = 0; contig < sam_hdr_nref(source->header); contig++)
        placed += weight_of(source, index, contig);
    for (int contig = 0; contig < sam_hdr_nref(source->header); contig++) {
        uint64_t weight = weight_of(source, index, contig), middle = before + weight / 2;
        before += weight;
        while (
            weight && next < n_shards &&
            (before == placed || (double)middle * n_shards >= (double)(placed + unplaced) * next))
            firsts[next++] = contig;
    }
    while (next < n_shards)
        firsts[next++] = -1;
}

uint32_t list_shard_contigs(const struct source *source, struct span *spans)
{
    const struct shard shard = source->options->shard;
    int firsts[MOST_SHARDS];
    uint32_t count = 0;
    deal_contigs(source, NULL, firsts);
    int end = shard.number == shard.count ? sam_hdr_nref(source->header) : firsts[shard.number];
    for (int contig = MAX_OF(firsts[shard.number - 1], 0); contig < end; contig++)
        spans[count++] = (struct span){contig, 0, SPAN_OPEN_END};
    return count;
}

bool shard_is_stretch(const struct source *source)
{
    return source->options->shard.count && source->descriptor >= 0 && source->kind == CHUNK_BLOCKS;
}

/* The virtual offset of a contig's first record, or 0 if the index has none. */
static uint64_t contig_start(const hts_idx_t *index, int contig)
{
    hts_itr_t *iterator = sam_itr_queryi(index, contig, 0, HTS_POS_MAX);
    uint64_t start = iterator && iterator->n_off ? iterator->off[0].u : 0;
    hts_itr_destroy(iterator);
    return start;
}

/* The stretches follow each other from the header to the file's end, so that together they hold
 * every record whatever the index says. If they do not, the one that runs backwards fails. */
static int find_stretch(const struct source *source, const hts_idx_t *index, uint64_t *from,
                        uint64_t *until, struct error *error)
{
    const struct shard shard = source->options->shard;
    const uint64_t body = (uint64_t)bgzf_tell(source->file->fp.bgzf);
    const bool last = shard.number == shard.count;
    int firsts[MOST_SHARDS] = {0};
    deal_contigs(source, index, firsts);
    const int own = firsts[shard.number - 1], next = last ? own : firsts[shard.number];
    *from = own == firsts[0] ? body : contig_start(index, own);
    *until = last ? UINT64_MAX : next == own ? *from : contig_start(index, next);
    if (*from < body || *until < *from ||
        (last ? *from : *until) >> 16 > (uint64_t)source->file_size)
        return fail(
            error, "%s: the contigs are not in the header's order, or the index is not this file's",
            source->name);
    return 0;
}

int open_shard(struct source *source, struct error *error)
{
    BGZF *blocks = source->file->fp.bgzf;
    uint64_t from, until;
    hts_idx_t *index = source_load_index(source);
    if (!index)
        return fail(error, "%s: --shard needs an index, and none could be read", source->name);
    int status = find_stretch(source, index, &from, &until, error);
    hts_idx_destroy(index);
    if (status)
        return -1;
    source->shard_size = MIN_OF(until >> 16, (uint64_t)source->file_size) - (from >> 16);
    source->at_tail = from >> 16 == until >> 16;
    source->tail_start = source->at_tail ? from : until >> 16 << 16;
    source->tail_size = until == UINT64_MAX ? 0 : (uint32_t)(until - source->tail_start);
    source->last_block = (until >> 16) - 1;
    source->offset = from >> 16;
    blocks->block_offset = blocks->block_length;
    if (source->at_tail || from % (1 << 16) == 0)
        return 0;
    /* htslib inflates the first block, as it does the one that holds the header's end. */
    if (bgzf_seek(blocks, (int64_t)from, SEEK_SET) < 0 || bgzf_peek(blocks) < -1)
        return fail(error, "%s: cannot begin where the index says: %s", source->name,
                    htslib_cause());
    source->offset = (uint64_t)htell(blocks->fp);
    return 0;
}

int read_shard(struct source *source, struct chunk *chunk, struct error *error)
{
    BGZF *blocks = source->file->fp.bgzf;
    if (!source->at_tail) {
        if (read_body(source, chunk, error))
            return -1;
        source->at_tail = chunk->last && source->tail_size;
        chunk->last &= !source->at_tail;
        return 0;
    }
    begin_chunk(chunk, source, CHUNK_BAM);
    chunk->size = chunk->plain_size = source->tail_size;
    chunk->last = true;
    if (bgzf_seek(blocks, (int64_t)source->tail_start, SEEK_SET) < 0 ||
        bgzf_read(blocks, chunk->bytes, chunk->size) != chunk->size)
        return fail(error, "%s: cannot end where the index says: %s", source->name, htslib_cause());
    return 0;
}
