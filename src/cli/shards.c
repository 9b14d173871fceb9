/* --shard, and bamsift gather */
#include "cli/common.h"

static int parse_shard(const char *text, void *field, struct error *error)
{
    char *slash;
    int64_t number = strtoll(text, &slash, 10), count;
    if (*slash != '/' || parse_number(slash + 1, 1, MOST_SHARDS, &count, error) || number < 1 ||
        number > count)
        return fail(error, "expected I/N, with I from 1 to N, and N at most %d", MOST_SHARDS);
    *(struct shard *)field = (struct shard){(uint32_t)number, (uint32_t)count};
    return 0;
}

const struct setting shard_settings[] = {
    {0, "shard", "I/N", parse_shard, FIELD(plan.input.shard),
     "take only the Ith of N runs of contigs; needs an index"},
    {0},
};

int check_shard(const struct plan *plan, struct error *error)
{
    const struct source_options *input = &plan->input;
    const struct recipe *recipe = &plan->recipe;
    if (!input->shard.count)
        return 0;
    if (recipe->duplicates.mark || recipe->pairs != PAIRS_EACH)
        return fail(error, "--shard cannot be used with %s, which needs mates on other contigs",
                    recipe->duplicates.mark ? "--mark-duplicates" : "--pairs both or either");
    if (writes_fastq(&plan->output))
        return fail(error, "--shard cannot write FASTQ, which needs mates on other contigs");
    if (recipe->order.by && !is_coordinate_order(recipe->order))
        return fail(
            error,
            "--shard cannot be used with this --sort, since the outputs could not be joined");
    if (input->n_more_paths || input->n_regions || input->region_table ||
        strcmp(input->path, "-") == 0)
        return fail(error, "--shard needs one whole, indexed file");
    return 0;
}

static const struct setting settings[] = {
    {'o', "output", "PREFIX", set_text, FIELD(qc_prefixes[SIDE_INPUT]),
     "begin the reports' names with this (required)"},
    {0, "help", NULL, set_true, FIELD(help), "show this help"},
    {0},
};

static int finish_gather(struct request *request, int argc, char **argv, struct error *error)
{
    if (!request->qc_prefixes[SIDE_INPUT] || argc == 0)
        return fail(error, "expected -o PREFIX and the shards' JSON reports");
    request->plan.reports.shard_paths = argv;
    request->plan.reports.n_shard_paths = argc;
    return request_qc(request, error);
}

const struct command gather_command = {
    .name = "gather",
    .arguments = "-o PREFIX SHARD.json...",
    .summary = "Join the reports of shards",
    .tables = (const struct setting *const[]){settings, gate_settings, NULL},
    .finish = finish_gather,
};
