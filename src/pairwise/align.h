/* Inside `align`. A task's set has its short pairs first; `details` holds each pair's index there.
 */
#ifndef BAMSIFT_PAIRWISE_ALIGN_H
#define BAMSIFT_PAIRWISE_ALIGN_H

#include "pairwise/run.h"

/* align_long.c: sets the results of the pairs from `first` on, and their alignments if those are
 * wanted. `sent` is the arena in the back end's memory. */
CHECKED int align_long_pairs(struct task *task, uint32_t first, const uint8_t *sent,
                             struct error *error);

/* align_print.c */
task_step print_alignments;

#endif
