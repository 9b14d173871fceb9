#include "record/block.h"

#include <isa-l/crc.h>
#include <libdeflate.h>

#include "base/portable.h"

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

const char *frame_block(const uint8_t *start, uint32_t room, struct block *block, uint32_t *size)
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

enum block_fault inflate_block(struct libdeflate_decompressor *inflater, const uint8_t *packed,
                               const struct block *block, uint8_t *plain)
{
    uint8_t *to = plain + block->plain_offset;
    if (libdeflate_deflate_decompress(inflater, packed + block->packed_offset, block->packed_size,
                                      to, block->plain_size, NULL))
        return BLOCK_BAD_STREAM;
    /* libdeflate 1.14's CRC takes three times as long as ISA-L's. */
    return crc32_gzip_refl(0, to, block->plain_size) == block->crc ? BLOCK_SOUND : BLOCK_BAD_CRC;
}
