/* The commands that take pairs of sequences as text. Each runs a plan as run_plan does. */
#ifndef BAMSIFT_PAIRWISE_PAIRWISE_H
#define BAMSIFT_PAIRWISE_PAIRWISE_H

#include "engine/plan.h"

plan_runner run_snake, run_align, run_mutant;

#endif
