/* bamsift qc */
#include "cli/fastq.h"

static const struct setting settings[] = {
    {'o', "output", "PREFIX", set_text, FIELD(qc_prefixes[SIDE_INPUT]),
     "begin the reports' names with this (required)"},
    {0},
};

static int finish_qc(struct request *request, int argc, char **argv, struct error *error)
{
    request->plan.input.accepts_fastq = true;
    if (settle_screen(request, false, error))
        return -1;
    if (!request->qc_prefixes[SIDE_INPUT])
        return fail(error, "name the reports with -o PREFIX");
    return take_inputs(request, argc, argv, error) ? -1 : request_qc(request, error);
}

const struct command qc_command = {
    .name = "qc",
    .arguments = "-o PREFIX [INPUT...]",
    .summary = "Write every report in one pass",
    .tables = (const struct setting *const[]){settings, fastq_input_settings, qc_screen_settings,
                                              depth_settings, shard_settings, gate_settings,
                                              counting_settings, reference_settings, input_settings,
                                              run_settings, NULL},
    .finish = finish_qc,
};
