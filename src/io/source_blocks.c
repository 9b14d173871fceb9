/* Finding the BGZF blocks in raw input. */
#include <inttypes.h>

#include "base/portable.h"
#include "io/source_bytes.h"

enum { AT_EXTRA_SIZE = 10, AT_EXTRA = 12, SUBFIELD_HEAD = 4 };

/* The block's size from its BC subfield, which may stand among others; 0 if it has none. */
static uint32_t stated_size(const uint8_t *extra, uint32_t extra_size)
{
    for (uint32_t at = 0; at + SUBFIELD_HEAD + 2 <= extra_size;
         at += SUBFIELD_HEAD + load_u16(extra + at + 2))
        if (memcmp(extra + at, "BC\2", SUBFIELD_HEAD) == 0)
            return load_u16(extra + at + SUBFIELD_HEAD) + 1;
    return 0;
}

/* Sets `size` to the block's, or to 0 if it is not all there. Returns what is wrong, or NULL. */
static const char *frame_block(const uint8_t *start, uint32_t room, struct block *block,
                               uint32_t *size)
{
    *size = 0;
    if (memcmp(start, BLOCK_EOF, MIN_OF(room, 4)) != 0)
        return "no BGZF block begins here";
    if (room < AT_EXTRA)
        return NULL;
    uint32_t header = AT_EXTRA + load_u16(start + AT_EXTRA_SIZE);
    if (header > room && header < BLOCK_MAX_SIZE)
        return NULL;
    uint32_t stated = header > room ? 0 : stated_size(start + AT_EXTRA, header - AT_EXTRA);
    if (stated < header + BLOCK_FOOTER_SIZE)
        return "the BGZF block's header gives no valid size";
    if (stated > room)
        return NULL;
    *size = stated;
    *block = (struct block){.packed_offset = header,
                            .packed_size = stated - header - BLOCK_FOOTER_SIZE,
                            .plain_size = load_u32(start + stated - 4),
                            .crc = load_u32(start + stated - 8)};
    return block->plain_size > BLOCK_MAX_SIZE ? "the BGZF block claims more than 64 KB" : NULL;
}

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
