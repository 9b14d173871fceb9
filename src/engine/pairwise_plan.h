/* What the commands that take pairs of sequences, and no alignments, add to a plan. */
#ifndef BAMSIFT_ENGINE_PAIRWISE_PLAN_H
#define BAMSIFT_ENGINE_PAIRWISE_PLAN_H

#include <stdbool.h>

struct pairwise_plan {
    const char *second_path; /* if the two sequences come from two files */
    bool exact, count, verdicts;
    bool score_only, pretty;
};

#endif
