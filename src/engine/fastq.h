/* Inside the engine: FASTQ as its input, and as its output. */
#ifndef BAMSIFT_ENGINE_FASTQ_H
#define BAMSIFT_ENGINE_FASTQ_H

#include "engine/engine.h"

/* fastq_plan.c: settles what the command could not, before it was known whether the input is FASTQ.
 */
CHECKED int fit_plan_to_input(struct plan *plan, const struct source *source, struct error *error);

/* fastq_input.c */
void add_fastq_input_steps(struct route *route);
step_function judge_mates_step;

/* fastq_output.c */
CHECKED int open_outlets(struct engine *engine, struct outputs *outputs, struct error *error);
/* Ends the route, and may run it and begin another. */
CHECKED int add_fastq_output_steps(struct engine *engine, struct route *route, struct error *error);
/* Makes the text of the records that the branch's work chooses its batch. */
CHECKED int spell_batch(struct slot *branch, struct error *error);
CHECKED int finish_outlets(struct engine *engine, struct error *error);
void free_outlets(struct engine *engine);

#endif
