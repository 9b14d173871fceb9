/* bamsift view */
#include "cli/rules.h"

static int leave_out_header(const char *text, void *field, struct error *error)
{
    struct request *request = field;
    request->with_header = request->plan.input.header_only = false;
    return set_nothing(text, field, error);
}

static int parse_regions_file(const char *text, void *field, struct error *error)
{
    struct plan *plan = field;
    plan->input.merge_regions = true;
    return set_text_once(text, &plan->selection.regions, error);
}

static const struct setting settings[] = {
    {'h', "with-header", NULL, set_true, FIELD(with_header), "begin SAM with the header"},
    {'H', "header-only", NULL, set_true, FIELD(plan.input.header_only), "write only the header"},
    {0, "no-header", NULL, leave_out_header, 0, "undo -h and -H"},
    {'c', "count", NULL, set_true, FIELD(counts), "write only the number of records kept"},
    {0, "save-counts", "FILE", set_text, FIELD(plan.selection.json_counts),
     "write the numbers read, kept and rejected as JSON"},
    {0, "write-index", NULL, set_true, FIELD(plan.output.write_index), "index the output"},
    {'M', "use-index", NULL, set_true, FIELD(plan.input.merge_regions),
     "give each record of the regions, or of -L, once"},
    {0, "regions-file|region-file", "BED", parse_regions_file, FIELD(plan), "the same as -M -L",
     RULE_REGIONS},
    {'X', "customized-index|customised-index", NULL, set_true, FIELD(index_named),
     "the index is named after the input"},
    {0},
};

static int take_regions(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    struct source_options *input = &plan->input;
    int n_files = MIN_OF(argc, 1 + request->index_named);
    if (request->index_named && argc < 2)
        return fail(error, "-X needs the index, after the input");
    input->index_path = request->index_named ? argv[1] : input->index_path;
    input->regions = argv + n_files;
    input->n_regions = argc - n_files;
    if (input->merge_regions && !input->n_regions && !plan->selection.regions)
        return fail(error, "-M needs regions, or -L");
    if (input->merge_regions) {
        input->region_table = plan->selection.regions;
        plan->selection.regions = NULL;
        plan->recipe.rules.active &= ~RULE_BIT(RULE_REGIONS);
    }
    return take_input(request, MIN_OF(argc, 1), argv, error);
}

/* What CRAM has to decode for a count, or 0 for everything. */
static int fields_for_counting(const struct plan *plan)
{
    const rule_set on_flags = RULE_BIT(RULE_FLAGS) | RULE_BIT(RULE_MAPQ),
                   on_place = RULE_BIT(RULE_REGIONS),
                   on_name = RULE_BIT(RULE_SUBSAMPLE) | RULE_BIT(RULE_NAME);
    rule_set active = plan->recipe.rules.active;
    if ((active & ~(on_flags | on_place | on_name)) || plan->selection.rejects.path)
        return 0;
    /* The mate's flags come with its place. */
    return SAM_FLAG | SAM_MAPQ | SAM_RNEXT |
           (active & on_place ? SAM_RNAME | SAM_POS | SAM_CIGAR : 0) |
           (active & on_name ? SAM_QNAME : 0);
}

static int finish_view(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    struct sink_options *output = &plan->output;
    if (take_regions(request, argc, argv, error))
        return -1;
    plan->input.contigs_from_reference = true;
    output->omits_header =
        !request->with_header && !plan->input.header_only && !output->write_index;
    if (request->counts) {
        plan->selection.count = output->path ? output->path : "-";
        plan->input.cram_fields = fields_for_counting(plan);
        output->path = NULL;
    }
    return settle_selection(request, output->level < 0 ? "sam" : "bam", error);
}

const struct command view_command = {
    .name = "view",
    .arguments = "[INPUT [REGION...]]",
    .summary = "Select and convert records, as samtools view does",
    .tables = (const struct setting *const[]){view_rule_settings, view_edit_settings,
                                              view_format_settings, output_settings, settings,
                                              input_settings, run_settings, NULL},
    .finish = finish_view,
};
