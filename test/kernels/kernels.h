/* The checks and timings of each entry in a back end's table. */
#ifndef BAMSIFT_TEST_KERNELS_H
#define BAMSIFT_TEST_KERNELS_H

#include "trial.h"

typedef void trial_function(struct trial *);

trial_function check_inflate, time_inflate;
trial_function check_deflate, time_deflate;
trial_function check_split, time_split;
trial_function check_prefix_sum, time_prefix_sum;
trial_function check_sort, time_sort;
trial_function check_snake, time_snake;
trial_function check_confirm_edits, time_confirm_edits;
trial_function check_score, time_score;
trial_function check_trace, time_trace;
trial_function check_sweep_matrices, time_sweep_matrices;
trial_function check_tally_slides, time_tally_slides;
trial_function check_letters, time_letters;

/* These are not timed. */
enum { FEW_MUTANTS = 2000, MANY_MUTANTS = 100000 };
trial_function check_mutant_blocks, check_mutant_records;

#endif
