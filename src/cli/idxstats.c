/* bamsift idxstats */
#include "cli/common.h"

static const struct setting settings[] = {
    {'X', NULL, NULL, set_true, FIELD(index_named), "the index is named after the input"},
    {0},
};

static int finish_idxstats(struct request *request, int argc, char **argv, struct error *error)
{
    request->plan.input.cram_fields = SAM_FLAG | SAM_RNAME;
    if (request->index_named && argc != 2)
        return fail(error, "-X expects an input and its index");
    request->plan.input.index_path = request->index_named ? argv[--argc] : NULL;
    return take_input(request, argc, argv, error)
               ? -1
               : request_report(request, REPORT_IDXSTATS, "-", error);
}

const struct command idxstats_command = {
    .name = "idxstats",
    .arguments = "[INPUT]",
    .summary = "Count the records of each contig, as samtools idxstats does",
    .tables = (const struct setting *const[]){settings, input_settings, run_settings, NULL},
    .finish = finish_idxstats,
};
