#include "qualities.h"

/* How many grades a read loses from its first base to its last. */
enum { DECLINE = 4 };

static int novaseq_bin(int quality)
{
    return quality >= 30 ? 37 : quality >= 20 ? 25 : 11;
}

struct quality_model make_quality_model(const struct profile *profile)
{
    struct quality_model model;
    for (int grade = 0; grade < N_GRADES; grade++) {
        double spread = profile->best_spread +
                        (profile->worst_spread - profile->best_spread) * grade / (N_GRADES - 1);
        for (int i = 0; i < 256; i++) {
            int quality = profile->top_quality - (int)(-log((i + 0.5) / 256) * spread);
            if (quality < LOWEST_QUALITY)
                quality = LOWEST_QUALITY;
            model.quality_of[grade][i] =
                (uint8_t)(profile->binned ? novaseq_bin(quality) : quality);
        }
    }
    return model;
}

void draw_qualities(const struct quality_model *model, struct random *random, bool bad,
                    bool reverse, uint8_t *qualities, int length)
{
    enum { WORST_START = N_GRADES - DECLINE };
    double luck = random_unit(random);
    int first_grade = bad ? WORST_START : (int)(luck * luck * luck * WORST_START);

    for (int start = 0; start < length; start += 8) {
        int cycle = reverse ? length - 1 - start : start;
        const uint8_t *quality_of = model->quality_of[first_grade + cycle * DECLINE / length];
        uint64_t bits = random_bits(random);
        int end = start + 8 < length ? start + 8 : length;
        for (int i = start; i < end; i++, bits >>= 8)
            qualities[i] = quality_of[bits & 255];
    }
}
