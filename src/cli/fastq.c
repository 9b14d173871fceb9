/* The options for FASTQ. */
#include "cli/fastq.h"

#include "io/file_names.h"

const struct setting fastq_input_settings[] = {
    {0, "interleaved", NULL, set_true, FIELD(plan.input.interleaved),
     "the FASTQ has each read's mate after it"},
    {0, "phred64", NULL, set_true, FIELD(plan.input.phred64), "its qualities are Phred+64"},
    {0},
};

const struct setting fastq_output_settings[] = {
    {0, "output2", "FILE", set_text, FIELD(plan.second_output),
     "write the second read of each pair here, as FASTQ"},
    {0, "singletons", "FILE", set_text, FIELD(plan.singletons),
     "write alignments that have no mate here, as FASTQ"},
    {0},
};

int settle_fastq_output(struct request *request, struct error *error)
{
    struct plan *plan = &request->plan;
    const char *paths[] = {plan->second_output, plan->singletons};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        assume_fastq(&plan->output);
        const char *named = format_of_name(paths[i]);
        if (!writes_fastq(&plan->output) || (named && !is_named_as(paths[i], "fastq")))
            return fail(error, "%s is for FASTQ output", i ? "--singletons" : "--output2");
    }
    return 0;
}
