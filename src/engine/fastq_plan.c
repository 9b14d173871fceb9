/* What FASTQ, as input or as output, changes in a plan and what it rules out. */
#include "engine/fastq.h"

/* Files are then no larger than fastp's from FASTQ, and than samtools' from alignments. */
enum { LEVEL_FROM_FASTQ = 5, LEVEL_FROM_ALIGNMENTS = 1 };

static int fit_to_fastq_input(struct plan *plan, const char *name, bool paired, struct error *error)
{
    struct recipe *recipe = &plan->recipe;
    struct sink_options *rejects = &plan->selection.rejects;
    rule_set unfit = recipe->rules.active & ~active_rules(&recipe->rules, SUITS_FASTQ);
    if (unfit)
        return fail(error, "%s: this is FASTQ, and the %s rule is for alignments%s", name,
                    verdict_names[trailing_zeros(unfit)],
                    unfit & RULE_BIT(RULE_MAPQ) ? "; for base qualities, use --min-mean-quality"
                                                : "");
    if (plan->reference)
        return fail(error, "%s: this is FASTQ, and --reference is for alignments", name);
    if (recipe->tag_errors)
        return fail(error, "%s: this is FASTQ, and --tag-errors is for alignments", name);
    if (recipe->duplicates.mark)
        return fail(error, "%s: this is FASTQ, and --mark-duplicates is for alignments", name);
    if (paired && plan->pairs_named && recipe->pairs == PAIRS_EACH)
        return fail(error, "%s: mates from FASTQ stay together, so --pairs is both or either",
                    name);
    if (!paired && recipe->pairs != PAIRS_EACH)
        return fail(error, "%s: --pairs needs mates: a second input, or --interleaved", name);
    recipe->fastq_pairs = !paired ? PAIRS_EACH : recipe->pairs ? recipe->pairs : PAIRS_BOTH;
    recipe->pairs = PAIRS_EACH;
    recipe->order.keeps_ties = paired;
    recipe->rules.knows_empty_reads = true;
    if (plan->singletons)
        return fail(error, "%s: this is FASTQ, and --singletons is for alignments", name);
    if (plan->second_output && !paired)
        return fail(error, "%s: --output2 needs mates: a second input, or --interleaved", name);
    assume_fastq(&plan->output);
    if (writes_fastq(&plan->output))
        assume_fastq(rejects);
    if (rejects->path && writes_fastq(rejects) != writes_fastq(&plan->output))
        return fail(error,
                    "%s: from FASTQ, the rejects are FASTQ if the kept reads are, and "
                    "otherwise not",
                    rejects->path);
    return 0;
}

static int fit_to_alignments(struct plan *plan, const char *name, struct error *error)
{
    if (plan->input.interleaved || plan->input.phred64)
        return fail(error, "%s: this is not FASTQ, which %s is for", name,
                    plan->input.interleaved ? "--interleaved" : "--phred64");
    if (writes_fastq(&plan->selection.rejects))
        return fail(error, "%s: the rejects of alignments are written as BAM, SAM or CRAM",
                    plan->selection.rejects.path);
    /* Two files cannot take a read without its mate. */
    if (plan->second_output && !plan->singletons && !plan->pairs_named)
        plan->recipe.pairs = PAIRS_BOTH;
    if (writes_fastq(&plan->output)) {
        plan->recipe.rules.rejected_flags |= BAM_FSECONDARY | BAM_FSUPPLEMENTARY;
        plan->recipe.rules.active |= RULE_BIT(RULE_FLAGS);
        plan->recipe.order.parts_names = true;
    }
    return 0;
}

static int check_fastq_output(const struct plan *plan, struct error *error)
{
    const struct recipe *recipe = &plan->recipe;
    const struct edits *edits = &recipe->edits;
    if (edits->fate == FATE_MARK || edits->fate == FATE_UNMAP || edits->added_flags ||
        edits->removed_flags)
        return fail(error, "the output is FASTQ, which has no flags to change; -O bam has");
    if (edits->calmd || edits->removes_tags || recipe->tag_errors)
        return fail(error, "the output is FASTQ, which has no tags to change; -O bam has");
    if (recipe->order.by == SORT_COORDINATE || recipe->order.tag)
        return fail(error, "the output is FASTQ, which can be sorted only by name");
    if (plan->output.write_index)
        return fail(error, "the output is FASTQ, which --write-index cannot index");
    return 0;
}

int fit_plan_to_input(struct plan *plan, const struct source *source, struct error *error)
{
    const struct fastq_reader *reader = source_fastq(source);
    const char *name = source_name(source);
    if (reader ? fit_to_fastq_input(plan, name, fastq_is_paired(reader), error)
               : fit_to_alignments(plan, name, error))
        return -1;
    if (!writes_fastq(&plan->output))
        return 0;
    if (plan->output.level < 0)
        plan->output.level = reader ? LEVEL_FROM_FASTQ : LEVEL_FROM_ALIGNMENTS;
    if (reader)
        plan->selection.rejects.level = plan->output.level;
    return check_fastq_output(plan, error);
}
