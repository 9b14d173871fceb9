/* BGZF blocks, as both back ends see them. */
#ifndef BAMSIFT_RECORD_BLOCK_H
#define BAMSIFT_RECORD_BLOCK_H

#include <stdint.h>

enum {
    BLOCK_MAX_SIZE = 65536,   /* of a block, compressed or inflated */
    BLOCK_WRITE_SIZE = 65280, /* inflated bytes a written block holds at most */
    BLOCK_HEADER_SIZE = 18,
    BLOCK_FOOTER_SIZE = 8,
    BLOCK_STORED_EXTRA = 5, /* what DEFLATE adds to bytes that it stores as they are */
};

/* The empty block that ends a file. Any block that we write begins as it does, up to its size. */
#define BLOCK_EOF "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0"

#define MISSING_EOF_BLOCK                                                                          \
    "the end-of-file block is missing, so the input was probably cut short (--ignore-missing-eof " \
    "reads it anyway)"

/* Where one block's DEFLATE stream lies in a batch's input, and where its bytes belong. */
struct block {
    uint32_t packed_offset, packed_size;
    uint32_t plain_offset, plain_size;
    uint32_t crc;
};

enum block_fault {
    BLOCK_SOUND,
    BLOCK_BAD_STREAM, /* invalid DEFLATE data, or not plain_size bytes of it */
    BLOCK_BAD_CRC,
};

/* Sets `size` to the block's, or to 0 if it is not all there. Returns what is wrong, or NULL. */
const char *frame_block(const uint8_t *start, uint32_t room, struct block *block, uint32_t *size);

struct libdeflate_decompressor;

/* On the host. */
enum block_fault inflate_block(struct libdeflate_decompressor *inflater, const uint8_t *packed,
                               const struct block *block, uint8_t *plain);

#endif
