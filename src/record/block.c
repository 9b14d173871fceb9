#include "record/block.h"

#include <libdeflate.h>

enum block_fault inflate_block(struct libdeflate_decompressor *inflater, const uint8_t *packed,
                               const struct block *block, uint8_t *plain)
{
    uint8_t *to = plain + block->plain_offset;
    if (libdeflate_deflate_decompress(inflater, packed + block->packed_offset, block->packed_size,
                                      to, block->plain_size, NULL))
        return BLOCK_BAD_STREAM;
    return libdeflate_crc32(0, to, block->plain_size) == block->crc ? BLOCK_SOUND : BLOCK_BAD_CRC;
}
