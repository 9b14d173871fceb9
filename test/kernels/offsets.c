/* tally_slides, against a loop over every pair of letters. */
#include "align/offsets.h"

#include "kernels.h"

enum { MOST_SLIDES = 4 };

static uint8_t *random_letters(struct trial *trial, uint32_t length)
{
    uint8_t *letters = host_buffer(trial, length);
    uint32_t odds = random_extreme(trial, 1, 300), usual = random_below(trial, N_RESIDUES);
    for (uint32_t i = 0; i < length; i++)
        letters[i] = (uint8_t)(one_in(trial, odds) ? random_below(trial, N_RESIDUES) : usual);
    return letters;
}

/* `own` receives the same with its letters in host memory. */
static struct slide make_slide(struct trial *trial, uint32_t a_length, uint32_t b_length,
                               struct slide *own)
{
    struct slide slide = {random_letters(trial, a_length), random_letters(trial, b_length),
                          a_length, b_length, random_extreme(trial, 1, MOST_RANKS)};
    for (uint32_t b = 0; b < N_RESIDUES; b++) {
        for (uint32_t a = 0; a < N_RESIDUES; a++) {
            slide.classes[b][a] = (uint8_t)random_below(trial, N_PAIR_CLASSES);
            slide.ranks[b][a] = (uint8_t)random_below(trial, slide.n_ranks);
        }
    }
    *own = slide;
    slide.a = upload(trial, slide.a, a_length);
    slide.b = upload(trial, slide.b, b_length);
    slide.planes = device_buffer(trial, slide_planes_size(&slide));
    slide.tallies = device_buffer(trial, slide_offsets(&slide) * sizeof *slide.tallies);
    return slide;
}

static void check_slide(struct trial *trial, const struct slide *slide,
                        const struct offset_tally *got)
{
    for (uint32_t offset = 0; offset < slide_offsets(slide); offset++) {
        uint32_t counts[N_PAIR_CLASSES] = {0}, rank = 0;
        for (uint32_t i = 0; i < slide->b_length; i++) {
            counts[slide->classes[slide->b[i]][slide->a[offset + i]]]++;
            rank = MAX_OF(rank, slide->ranks[slide->b[i]][slide->a[offset + i]]);
        }
        expect(trial,
               got[offset].rank == rank &&
                   memcmp(got[offset].counts, counts + 1, sizeof got->counts) == 0,
               "A %u, B %u, offset %u", slide->a_length, slide->b_length, offset);
    }
}

void check_tally_slides(struct trial *trial)
{
    for (int round = 0; round < (trial->quick ? 3 : 40); round++) {
        struct slide slides[MOST_SLIDES], own[MOST_SLIDES];
        uint32_t count = 1 + random_below(trial, MOST_SLIDES);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t b_length = round ? random_extreme(trial, 1, 1100) : 70000;
            uint32_t spare = round ? random_extreme(trial, 0, round % 8 ? 2100 : 20000) : 40;
            slides[i] = make_slide(trial, b_length + spare, b_length, &own[i]);
        }
        trial->backend->tally_slides(trial->queue, slides, count);
        for (uint32_t i = 0; i < count; i++) {
            download(trial, slides[i].planes);
            check_slide(trial, &own[i], download(trial, slides[i].tallies));
        }
        release_buffers(trial);
    }
}

static void run(struct trial *trial, const void *slide)
{
    trial->backend->tally_slides(trial->queue, slide, 1);
}

void time_tally_slides(struct trial *trial)
{
    uint32_t length = trial->quick ? 10000 : 1000000;
    struct slide own, slide = make_slide(trial, length, length / 10, &own);
    report(trial, "%8.1f G letter pairs/s of %ux%u",
           (double)slide_offsets(&slide) * slide.b_length / best_seconds(trial, run, &slide) / 1e9,
           slide.a_length, slide.b_length);
}
