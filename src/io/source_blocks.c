/* Finding the BGZF blocks in raw input. */
#include <inttypes.h>

#include "base/portable.h"
#include "io/source_bytes.h"

int read_blocks(struct source *source, struct chunk *chunk, struct error *error)
{
    size_t taken, wanted = (size_t)clamp_i64((int64_t)(source->packed_share * chunk->goal),
                                             BLOCK_MAX_SIZE, chunk->capacity);
    wanted = MIN_OF(wanted, source->last_block - source->offset + BLOCK_MAX_SIZE);
    chunk->place = source->offset;
    if (source_take(source, chunk->bytes, wanted, &taken, error))
        return -1;
    while (chunk->size < taken && chunk->n_blocks < chunk->most_blocks &&
           chunk->plain_size < chunk->goal && chunk->place + chunk->size <= source->last_block) {
        struct block *block = &chunk->blocks[chunk->n_blocks];
        uint32_t size;
        const char *flaw =
            frame_block(chunk->bytes + chunk->size, (uint32_t)taken - chunk->size, block, &size);
        if (!flaw && size == 0 && taken < wanted)
            flaw = "the input ends inside a BGZF block";
        if (flaw)
            return fail(error, "%s: byte %" PRIu64 ": %s", source->name, chunk->place + chunk->size,
                        flaw);
        if (size == 0)
            break;
        block->packed_offset += chunk->size;
        block->plain_offset = chunk->plain_size;
        chunk->size += size;
        chunk->plain_size += block->plain_size;
        chunk->n_blocks++;
        source->after_eof_block = block->plain_size == 0;
    }
    if (chunk->plain_size)
        source->packed_share = (double)chunk->size / chunk->plain_size;
    chunk->last = taken < wanted && chunk->size == taken;
    if (chunk->last && !source->after_eof_block)
        return source_missing_eof(source, error);
    chunk->last |= chunk->place + chunk->size > source->last_block;
    return source_give_back(source, chunk->bytes + chunk->size, taken - chunk->size, error);
}

int chunk_check_blocks(const struct chunk *chunk, const uint8_t *faults, struct error *error)
{
    for (uint32_t i = 0, start = 0; i < chunk->n_blocks; i++) {
        if (faults[i])
            return fail(error, "%s: byte %" PRIu64 ": the BGZF block is corrupt: %s",
                        chunk->source->name, chunk->place + start,
                        faults[i] == BLOCK_BAD_CRC ? "its checksum does not match"
                                                   : "it does not inflate");
        start = chunk->blocks[i].packed_offset + chunk->blocks[i].packed_size + BLOCK_FOOTER_SIZE;
    }
    return 0;
}
