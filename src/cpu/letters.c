/* Bases written as text, for one instruction set. */
#include "cpu/letters.h"

#include "cpu/align.h"
#include "cpu/vector.h"

enum { PREFETCH_DISTANCE = 1024 };

/* BAM's codes, or 0. A letter's lowest five bits are its place in the alphabet. */
SHARED byte_vector codes_at(const char *text)
{
#define CODE(letter, code) [(letter) % 32] = (code)
    static const uint8_t codes[32] = {CODE('A', 1),  CODE('C', 2),  CODE('M', 3),  CODE('G', 4),
                                      CODE('R', 5),  CODE('S', 6),  CODE('V', 7),  CODE('T', 8),
                                      CODE('U', 8),  CODE('W', 9),  CODE('Y', 10), CODE('H', 11),
                                      CODE('K', 12), CODE('D', 13), CODE('B', 14), CODE('N', 15)};
    byte_vector bytes = load_bytes(text), half = bytes & 0xd0;
    return (look_up(codes, bytes & 15) & (byte_vector)(half == 0x40)) |
           (look_up(codes + 16, bytes & 15) & (byte_vector)(half == 0x50));
}

SHARED byte_vector with_unknown(byte_vector codes, uint8_t unknown)
{
    return codes ^ ((byte_vector)(codes == BASE_N) & (uint8_t)(BASE_N ^ unknown));
}

static size_t count(const char *text)
{
    for (size_t at = 0;; at += VECTOR_SIZE) {
        /* Where the next sequence begins waits for this one's end, so no load can run ahead. */
        prefetch(text + at + PREFETCH_DISTANCE);
        uint64_t others = top_bits((byte_vector)(codes_at(text + at) == 0));
        if (others)
            return at + (size_t)trailing_zeros(others);
    }
}

static void encode(uint8_t *to, const char *text, size_t length, uint8_t unknown)
{
    for (size_t at = 0; at < length; at += VECTOR_SIZE) {
        byte_vector letters = with_unknown(codes_at(text + at), unknown);
        memcpy(to + at, &letters, sizeof letters);
    }
}

static void pack(const struct packed *given, const char *text, uint32_t length)
{
    enum { STRETCH = MAX_OF(VECTOR_SIZE, PLANE_BASES) };
    static const uint8_t edge[2 * STRETCH] = {[STRETCH... 2 * STRETCH - 1] = UINT8_MAX};
    const uint8_t unknown = given->outside & BASE_N;
    struct planes *to = given->blocks;
    for (uint32_t start = 0; start < length; start += STRETCH) {
        const uint8_t *beyond = edge + STRETCH - MIN_OF(length - start, STRETCH);
        uint64_t planes[N_PLANES] = {0};
        UNROLLED
        for (uint32_t at = 0; at < STRETCH; at += VECTOR_SIZE) {
            byte_vector codes = codes_at(text + start + at) | (load_bytes(beyond + at) & BASE_N);
            word letters = (word)with_unknown(codes, unknown);
            UNROLLED
            for (uint32_t p = 0; p < N_PLANES; p++)
                planes[p] |= top_bits((byte_vector)(letters << (7 - p))) << at;
        }
        UNROLLED
        for (uint32_t at = 0; at < STRETCH; at += PLANE_BASES, to++) {
            uint64_t halves[] = {(uint32_t)(planes[0] >> at) | planes[1] >> at << 32,
                                 (uint32_t)(planes[2] >> at) | planes[3] >> at << 32};
            memcpy(to, halves, sizeof halves);
        }
    }
}

const struct letter_kernels THIS_VARIANT(cpu_letters) = {count, encode, pack};
