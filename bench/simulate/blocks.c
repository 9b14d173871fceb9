#include "blocks.h"

#include "allocate.h"
#include "text.h"

#include <htslib/bgzf.h>
#include <htslib/hts_endian.h>

enum { HEADER_SIZE = 18, FOOTER_SIZE = 8 };

struct libdeflate_compressor *new_compressor(int level)
{
    /* htslib spreads its levels over libdeflate's twelve in this way. */
    static const int libdeflate_level[] = {0, 1, 2, 3, 5, 6, 7, 8, 10, 12};
    return must_have(libdeflate_alloc_compressor(libdeflate_level[level]));
}

/* Puts the header and footer around a payload that is already in its place. */
static void frame_block(kstring_t *out, size_t payload_size, uint32_t crc, size_t inflated_size)
{
    static const uint8_t gzip_header[] = {31, 139, 8, 4, 0, 0, 0, 0, 0, 255, 6, 0, 'B', 'C', 2, 0};
    size_t block_size = HEADER_SIZE + payload_size + FOOTER_SIZE;
    char *payload =
        put_integer(put_bytes(out->s + out->l, gzip_header, sizeof gzip_header), block_size - 1, 2);
    put_integer(put_integer(payload + payload_size, crc, 4), inflated_size, 4);
    out->l += block_size;
}

void compress_bytes(struct libdeflate_compressor *compressor, const char *bytes, size_t size,
                    kstring_t *out)
{
    for (size_t start = 0; start < size; start += BGZF_BLOCK_SIZE) {
        size_t length = size - start < BGZF_BLOCK_SIZE ? size - start : BGZF_BLOCK_SIZE;
        char *payload = reserve(out, BGZF_MAX_BLOCK_SIZE) + HEADER_SIZE;
        size_t payload_size =
            libdeflate_deflate_compress(compressor, bytes + start, length, payload,
                                        BGZF_MAX_BLOCK_SIZE - HEADER_SIZE - FOOTER_SIZE);
        if (payload_size == 0)
            errx(EXIT_FAILURE, "compressed data does not fit in a BGZF block");
        frame_block(out, payload_size, libdeflate_crc32(0, bytes + start, length), length);
    }
}

void compress_records(struct libdeflate_compressor *compressor, const kstring_t *records,
                      kstring_t *out)
{
    size_t start = 0, end = 0;
    while (end < records->l) {
        size_t record_size = 4 + le_to_u32((const uint8_t *)records->s + end);
        if (end - start + record_size > BGZF_BLOCK_SIZE) {
            compress_bytes(compressor, records->s + start, end - start, out);
            start = end;
        }
        end += record_size;
    }
    if (end > start)
        compress_bytes(compressor, records->s + start, end - start, out);
}

void append_end_marker(kstring_t *out)
{
    static const uint8_t empty_stream[] = {3, 0};
    put_bytes(reserve(out, BGZF_MAX_BLOCK_SIZE) + HEADER_SIZE, empty_stream, sizeof empty_stream);
    frame_block(out, sizeof empty_stream, 0, 0);
}
