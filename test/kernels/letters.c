/* The kernels that read bases as text, against htslib's table. */
#include "cpu/letters.h"

#include <htslib/hts.h>

#include "kernels.h"

enum { LONGEST = 300 };

static void check_text(struct trial *trial, const struct letter_kernels *kernels, char ending)
{
    static const char bases[] = "ACGTUMRSVWYHKDBNacgtumrsvwyhkdbn";
    char text[LONGEST + BUFFER_PADDING + 1];
    uint8_t wanted[LONGEST + BUFFER_PADDING] = {0}, got[LONGEST + BUFFER_PADDING];
    uint32_t length = random_extreme(trial, 0, LONGEST);
    bool query = one_in(trial, 2);
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = bases[random_below(trial, sizeof bases - 1)];
    text[length] = ending;
    text[length + 1] = '\n';
    for (uint32_t i = 0; i < length; i++) {
        uint8_t code = (text[i] | ' ') == 'u' ? BASE_T : seq_nt16_table[(int)text[i]];
        wanted[i] = query && code == BASE_N ? LETTER_UNKNOWN : code;
    }
    struct planes blocks[2][LONGEST / PLANE_BASES + 2] = {0};
    struct packed plain = {blocks[0], blocks_of(length), query ? 0 : UINT32_MAX}, quick = plain;
    quick.blocks = blocks[1];
    pack_letters(&plain, wanted, length, 0, 1);
    kernels->pack(&quick, text, length);
    kernels->encode(got, text, length, query ? LETTER_UNKNOWN : BASE_N);
    expect(trial,
           kernels->count(text) == length + (ending && strchr(bases, ending)) &&
               memcmp(got, wanted, length) == 0 &&
               memcmp(blocks[0], blocks[1], plain.n_blocks * sizeof **blocks) == 0,
           "%u letters and then byte %d", length, ending);
}

void check_letters(struct trial *trial)
{
    for (int i = 0; i < 4096; i++)
        check_text(trial, trial->backend->letters, (char)i);
}

enum { TIMED_LENGTH = 1 << 16 };

static void run(struct trial *trial, const void *text)
{
    static struct planes blocks[TIMED_LENGTH / PLANE_BASES];
    const struct packed to = {blocks, COUNT_OF(blocks)};
    trial->backend->letters->pack(&to, text, (uint32_t)trial->backend->letters->count(text));
}

void time_letters(struct trial *trial)
{
    char *text = host_buffer(trial, TIMED_LENGTH + 1);
    memset(text, 'A', TIMED_LENGTH);
    text[TIMED_LENGTH] = '\n';
    report(trial, "%8.2f GB/s checked and packed",
           TIMED_LENGTH / best_seconds(trial, run, text) / 1e9);
}
