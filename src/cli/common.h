/* The options that commands share, and what follows from them. */
#ifndef BAMSIFT_CLI_COMMON_H
#define BAMSIFT_CLI_COMMON_H

#include "cli/values.h"

extern const struct setting input_settings[], run_settings[], reference_settings[],
    counting_settings[], output_settings[];

#define SCORING_SETTING                                                     \
    {                                                                       \
        0, "scoring", "M,X,O,E", parse_scoring, FIELD(plan.recipe.scoring), \
            "match, mismatch, gap open and extend [1,4,6,1]"                \
    }

/* Takes the one input, which is standard input if none is named. */
CHECKED int take_input(struct request *request, int argc, char **argv, struct error *error);
/* The same for any number. */
CHECKED int take_inputs(struct request *request, int argc, char **argv, struct error *error);
/* Settles the output's name, format and index. `usual` is the format if nothing names one. */
CHECKED int settle_output(struct request *request, const char *usual, struct error *error);

/* shards.c */
extern const struct setting shard_settings[];
CHECKED int check_shard(const struct plan *plan, struct error *error);

/* reports.c */
extern const struct setting qc_settings[], depth_settings[], gate_settings[];
value_parser replace_flags; /* uint32_t; the last one given counts */
/* Asks for one report on the input. */
CHECKED int request_report(struct request *request, enum report report, const char *path,
                           struct error *error);
/* Asks for the reports of each side that has a prefix, and for the gates. */
CHECKED int request_qc(struct request *request, struct error *error);

#endif
