#include "cli/common.h"

#include <unistd.h>

#include "io/file_names.h"

static int parse_batch_size(const char *text, void *field, struct error *error)
{
    uint64_t size;
    if (parse_size(text, &size, error) || size > 1 << 29)
        return fail(error, "expected a size of at most 512M");
    *(uint32_t *)field = (uint32_t)size;
    return 0;
}

static int ask_for_threads(const char *text, void *field, struct error *error)
{
    struct request *request = field;
    int status = parse_threads(text, &request->plan.threads, error);
    request->threads_asked = request->plan.threads - 1;
    return status;
}

const struct setting run_settings[] = {
    {'@', "threads", "N", ask_for_threads, 0, "use N extra threads [every CPU allowed]"},
    {0, "device", "DEVICE", parse_device, FIELD(plan),
     "auto, cpu, gpu or gpu:N [$BAMSIFT_DEVICE, or auto]"},
    {0, "gpu-memory", "SIZE", parse_size, FIELD(plan.gpu_memory),
     "take at most this much of the GPU's memory"},
    {0, "batch-size", "SIZE", parse_batch_size, FIELD(plan.batch_size),
     "records handled at a time [by device]"},
    {0, "verbose", NULL, set_true, FIELD(verbose),
     "show the device, why, and the time of each stage"},
    {0, "verbosity", "N", NULL, 0, "use --verbose"},
    {0, "help", NULL, set_true, FIELD(help), "show this help"},
    {0},
};

const struct setting input_settings[] = {
    {0, "reference", "FASTA", set_text, FIELD(plan.input.reference),
     "the reference that the reads were aligned to"},
    {0, "input-fmt", "FORMAT", parse_format, FIELD(plan.input.format),
     "htslib's options for the input, as FORMAT,OPT=VAL"},
    {0, "input-fmt-option", "OPT=VAL", parse_format_option, FIELD(plan.input.format),
     "one such option"},
    {0, "ignore-missing-eof", NULL, set_true, FIELD(plan.input.ignore_missing_eof),
     "accept input that seems cut short"},
    {0, "no-PG", NULL, set_true, FIELD(no_pg), "add no @PG line to a header that is written"},
    {0},
};

const struct setting reference_settings[] = {
    {0, "ignore-reference-length", NULL, set_true, FIELD(plan.ignore_reference_length),
     "accept contigs whose length differs in the reference"},
    {0, "ignore-missing-contigs", NULL, set_true, FIELD(plan.recipe.ignore_missing_contigs),
     "accept reads on contigs that the reference lacks"},
    {0},
};

static int parse_source(const char *text, void *field, struct error *error)
{
    static const char *const names[] = MISMATCH_SOURCE_NAMES;
    int source;
    if (parse_word(text, names, COUNT_OF(names), &source, error))
        return -1;
    *(uint32_t *)field = 1U << source;
    return 0;
}

const struct setting counting_settings[] = {
    {0, "mismatches-from", "SOURCE", parse_source, FIELD(plan.recipe.counting.sources),
     "reference, md, nm or cigar [the first that serves]"},
    {0, "ignore-hard-clips", NULL, set_true, FIELD(plan.recipe.counting.ignore_hard_clips),
     "count only soft clips as clipped"},
    {0, "count-conversions", NULL, set_true, FIELD(plan.recipe.counting.count_conversions),
     "count bisulfite conversions as mismatches"},
    {0},
};

const struct setting output_settings[] = {
    {'O', "output-fmt", "FORMAT", parse_format, FIELD(plan.output.format),
     "bam, sam, sam.gz, cram or in filter fastq [by the file's name]"},
    {0, "output-fmt-option", "OPT=VAL", parse_format_option, FIELD(plan.output.format),
     "one of htslib's options for the output"},
    {'u', "uncompressed", NULL, set_true, FIELD(uncompressed), "do not compress, as for a pipe"},
    {0},
};

int take_input(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    if (argc > 1)
        return fail(error, "expected one input, but %s follows %s", argv[1], argv[0]);
    if (argc == 0 && isatty(STDIN_FILENO))
        return fail(error, "name an input, or pipe one in");
    plan->input.path = argc ? argv[0] : "-";
    char *index = argc ? strstr(argv[0], HTS_IDX_DELIM) : NULL;
    if (index && (request->index_named || plan->index.wanted))
        return fail(error, "%s: %s", argv[0],
                    request->index_named ? "-X names its index too" : "name the new index with -o");
    if (index) {
        *index = '\0';
        plan->input.index_path = index + strlen(HTS_IDX_DELIM);
    }
    plan->reference = plan->input.reference;
    if (!plan->reference && plan->recipe.counting.sources == 1U << FROM_REFERENCE)
        return fail(error, "--mismatches-from reference needs --reference");
    return 0;
}

int take_inputs(struct request *request, int argc, char **argv, struct error *error)
{
    for (int i = 0; i < argc && argc > 1; i++)
        if (strstr(argv[i], HTS_IDX_DELIM))
            return fail(error, "%s: an index can be named only for a single input", argv[i]);
    for (int i = 1; i < argc; i++)
        for (int j = 0; j < i; j++)
            if (strcmp(argv[i], argv[j]) == 0)
                return fail(error, "the input %s is named twice", argv[i]);
    request->plan.input.more_paths = argv + 1;
    request->plan.input.n_more_paths = MAX_OF(argc - 1, 0);
    return take_input(request, MIN_OF(argc, 1), argv, error);
}

int settle_output(struct request *request, const char *usual, struct error *error)
{
    struct sink_options *output = &request->plan.output;
    const char *path = output->path ? output->path : "-", *index = strstr(path, HTS_IDX_DELIM);
    output->path = request->output_path =
        strndup(path, index ? (size_t)(index - path) : strlen(path));
    if (!output->path)
        return fail_memory(error);
    if (index) {
        output->index_path = index + strlen(HTS_IDX_DELIM);
        if (ends_with(output->index_path, ".bai"))
            output->index_format = INDEX_BAI;
    }
    const char *named = format_of_name(output->path);
    if (output->format.format == unknown_format && is_named_as(output->path, "fasta"))
        return fail(error, "%s: FASTA cannot be written; name the format with -O", output->path);
    bool takes_fastq = request->plan.input.accepts_fastq;
    output->format_assumed = output->format.format == unknown_format && !named;
    const char *format = named ? named : request->uncompressed ? "bam" : usual;
    if (output->format.format == unknown_format && parse_format(format, &output->format, error))
        return -1;
    if (writes_fastq(output) && !takes_fastq)
        return fail(error, "FASTQ is written by bamsift filter");
    bool as_text =
        output->format.format == sam ||
        (writes_fastq(output) && output->format.compression != bgzf) ||
        (output->format_assumed && takes_fastq && is_named_as(request->plan.input.path, "fastq"));
    output->level = request->uncompressed ? 0 : output->level;
    output->reference = request->plan.input.reference;
    output->command = request->no_pg ? NULL : request->command_line;
    if (output->write_index && output->format.format == sam && output->format.compression != bgzf)
        return fail(error, "--write-index cannot index plain SAM");
    if (output->write_index && !index && strcmp(output->path, "-") == 0)
        return fail(error, "--write-index needs an output file, named with -o");
    if (!as_text && strcmp(output->path, "-") == 0 && isatty(STDOUT_FILENO))
        return fail(error, "will not write binary data to a terminal; use -o FILE, or -O sam");
    return 0;
}
