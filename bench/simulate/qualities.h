/* Base qualities, which take most of a compressed BAM file. */
#ifndef SIMULATE_QUALITIES_H
#define SIMULATE_QUALITIES_H

#include "profile.h"
#include "random.h"

enum { N_GRADES = 16, LOWEST_QUALITY = 2 };

struct quality_model {
    /* A random byte picks a quality. Grade 0 is the best; in each row the first is the worst. */
    uint8_t quality_of[N_GRADES][256];
};

struct quality_model make_quality_model(const struct profile *profile);

/* Qualities decline along the read, so from right to left on the reverse strand. */
void draw_qualities(const struct quality_model *model, struct random *random, bool bad,
                    bool reverse, uint8_t *qualities, int length);

/* The quality of a miscalled base: usually low. */
static inline uint8_t draw_error_quality(const struct quality_model *model, struct random *random)
{
    return model->quality_of[N_GRADES - 1][random_between(random, 0, 47)];
}

#endif
