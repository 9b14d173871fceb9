/* The CPU's alignment kernels, each compiled once for each enum cpu_level. */
#ifndef BAMSIFT_CPU_ALIGN_H
#define BAMSIFT_CPU_ALIGN_H

#include "align/offsets.h"
#include "align/sweep.h"
#include "cpu/letters.h"
#include "cpu/queue.h"

extern const struct letter_kernels THIS_VARIANT(cpu_letters);
void THIS_VARIANT(cpu_snake)(struct queue *queue, const struct pair_set *set);
void THIS_VARIANT(cpu_confirm_edits)(struct queue *queue, const struct pair_set *set);
void THIS_VARIANT(cpu_score)(struct queue *queue, const struct pair_set *set,
                             const struct scoring *scoring);
void THIS_VARIANT(cpu_trace)(struct queue *queue, const struct pair_set *set,
                             const struct scoring *scoring);
void THIS_VARIANT(cpu_align_banded)(struct queue *queue, const struct pair_set *set,
                                    struct pair *pair, const struct scoring *scoring, bool traced);
void THIS_VARIANT(cpu_sweep)(struct queue *queue, struct sweep *sweeps, uint32_t count,
                             const struct scoring *scoring);
void THIS_VARIANT(cpu_tally_slides)(struct queue *queue, const struct slide *slides,
                                    uint32_t count);

#endif
