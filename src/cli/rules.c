/* The options of samtools view. */
#include "cli/rules.h"

#include <ctype.h>
#include <unistd.h>

#include "io/expression.h"

/* `excludes` says whether a list is of those to drop, which a ^ before its file asks for. */
static int add_to_list(struct name_sources *list, bool *excludes, const char *text, bool is_file,
                       struct error *error)
{
    bool negated = is_file && *text == '^';
    if (list->names.count + list->files.count && negated != *excludes)
        return fail(error, "lists to keep and to drop cannot be mixed");
    *excludes = negated;
    return words_add(is_file ? &list->files : &list->names, text + negated, strlen(text + negated),
                     error);
}

static int parse_name_file(const char *text, void *field, struct error *error)
{
    struct plan *plan = field;
    return add_to_list(&plan->selection.names, &plan->recipe.rules.excludes_names, text, true,
                       error);
}

static int parse_read_group(const char *text, void *field, struct error *error)
{
    struct plan *plan = field;
    return add_to_list(&plan->selection.read_groups, &plan->recipe.rules.excludes_read_groups, text,
                       false, error);
}

static int parse_read_group_file(const char *text, void *field, struct error *error)
{
    struct plan *plan = field;
    return add_to_list(&plan->selection.read_groups, &plan->recipe.rules.excludes_read_groups, text,
                       true, error);
}

/* TAG, then a colon and something to add to `words`, which may be optional. */
static int parse_tag_and(const char *text, struct plan *plan, struct words *words, bool optional,
                         struct error *error)
{
    size_t length = strlen(text);
    if (length < (optional ? 2 : 4) || (length > 2 && text[2] != ':'))
        return fail(error, "expected %s", optional ? "TAG or TAG:VALUE" : "TAG:FILE");
    uint32_t tag = TAG_NAME((uint8_t)text[0], (uint8_t)text[1]), *chosen = &plan->recipe.rules.tag;
    if (*chosen && *chosen != tag)
        return fail(error, "only one tag can be selected on; for more, use -e");
    *chosen = tag;
    return length > 3 ? words_add(words, text + 3, length - 3, error) : 0;
}

static int parse_tag_value(const char *text, void *field, struct error *error)
{
    struct plan *plan = field;
    return parse_tag_and(text, plan, &plan->selection.tag_values.names, true, error);
}

static int parse_tag_file(const char *text, void *field, struct error *error)
{
    struct plan *plan = field;
    return parse_tag_and(text, plan, &plan->selection.tag_values.files, false, error);
}

static int parse_query_length(const char *text, void *field, struct error *error)
{
    uint64_t size;
    if (parse_count(text, field, error) == 0)
        return 0;
    return parse_size(text, &size, error)
               ? fail(error, "expected a number of bases")
               : fail(error,
                      "this is the least query length; for the memory of a sort, use --memory");
}

static int parse_expression(const char *text, void *field, struct error *error)
{
    return set_text_once(text, field, error) ? -1 : check_expression(text, error);
}

/* A share of 0 keeps everything, as in samtools. */
static int parse_subsample(const char *text, void *field, struct error *error)
{
    char *end;
    double limit = strtod(text, &end) * (1 << SUBSAMPLE_BITS);
    if (end == text || *end || !(limit >= 0 && limit <= 1 << SUBSAMPLE_BITS))
        return fail(error, "expected a share from 0 to 1");
    *(uint32_t *)field =
        limit > 0 ? (uint32_t)limit + ((uint32_t)limit < limit) : 1 << SUBSAMPLE_BITS;
    return 0;
}

static int set_seed(struct rules *rules, long seed)
{
    /* NOLINTBEGIN(cert-*, concurrency-mt-unsafe): samtools picks its reads by libc's generator */
    srand((unsigned)seed);
    rules->subsample_seed = (uint32_t)seed ? (uint32_t)rand() : 0;
    /* NOLINTEND(cert-*, concurrency-mt-unsafe) */
    return 0;
}

static int parse_seed(const char *text, void *field, struct error *error)
{
    int64_t seed;
    return parse_number(text, INT32_MIN, UINT32_MAX, &seed, error) ? -1 : set_seed(field, seed);
}

static int parse_seed_and_share(const char *text, void *field, struct error *error)
{
    struct rules *rules = field;
    char *share;
    long seed = strtol(text, &share, 10);
    if (*share != '.' || parse_subsample(share, &rules->subsample_limit, error))
        return fail(error, "expected SEED.SHARE, such as 7.25 for a quarter of the reads");
    return set_seed(rules, seed);
}

const struct setting view_rule_settings[] = {
    {'f', "require-flags", "FLAGS", parse_flags, RULE(required_flags),
     "keep records with all of these flags", RULE_FLAGS},
    {'F', "exclude-flags|excl-flags", "FLAGS", parse_flags, RULE(rejected_flags),
     "drop records with any of these flags", RULE_FLAGS},
    {0, "rf|incl-flags|include-flags", "FLAGS", parse_flags, RULE(wanted_flags),
     "keep records with any of these flags", RULE_FLAGS},
    {'G', NULL, "FLAGS", parse_flags, RULE(rejected_together),
     "drop records with all of these flags", RULE_FLAGS},
    {'q', "min-MQ|min-mq|min-mapq", "N", parse_count, RULE(mapq.least),
     "keep records with MAPQ of at least N", RULE_MAPQ},
    {'L', "targets-file|target-file", "BED", set_text_once, FIELD(plan.selection.regions),
     "keep records that overlap these regions", RULE_REGIONS},
    {0, "subsample", "SHARE", parse_subsample, RULE(subsample_limit),
     "keep this share of the read names", RULE_SUBSAMPLE},
    {0, "subsample-seed", "N", parse_seed, FIELD(plan.recipe.rules), "choose other names [0]"},
    {'s', NULL, "SEED.SHARE", parse_seed_and_share, FIELD(plan.recipe.rules), "both of those",
     RULE_SUBSAMPLE},
    {'N', "qname-file|QNAME-file", "[^]FILE", parse_name_file, FIELD(plan),
     "keep, or with ^ drop, the reads named in FILE", RULE_NAME},
    {'r', "read-group|readgroup", "ID", parse_read_group, FIELD(plan),
     "keep records in this read group, or in none", RULE_READ_GROUP},
    {'R', "read-group-file|readgroup-file", "[^]FILE", parse_read_group_file, FIELD(plan),
     "the same for the read groups in FILE", RULE_READ_GROUP},
    {'n', "exclude-no-read-group|exclude-no-readgroup|excl-no-read-group|excl-no-readgroup", NULL,
     set_true, RULE(needs_read_group), "drop records without a read group", RULE_READ_GROUP},
    {'l', "library", "NAME", set_text_once, FIELD(plan.selection.library),
     "keep records of this library", RULE_LIBRARY},
    {'d', "tag", "TAG[:VALUE]", parse_tag_value, FIELD(plan),
     "keep records with this tag and value", RULE_TAG},
    {'D', "tag-file", "TAG:FILE", parse_tag_file, FIELD(plan), "the same for the values in FILE",
     RULE_TAG},
    {'m', "min-qlen", "N", parse_query_length, RULE(min_query_length),
     "keep records whose CIGAR has at least N bases", RULE_QUERY_LENGTH},
    {'e', "expr|expression", "TEXT", parse_expression, FIELD(plan.selection.expression),
     "keep records for which this expression holds", RULE_EXPRESSION},
    {0},
};

/* As in samtools, a list of tags to keep overrides one of tags to remove. */
static int add_tags(struct plan *plan, const char *text, bool keep, struct error *error)
{
    struct edits *edits = &plan->recipe.edits;
    struct words *tags = &plan->selection.tags.names;
    if (keep && !edits->keeps_listed_tags) {
        tags->count = tags->text.l = 0;
        /* The list may be empty, and must still exist. */
        if (words_add(tags, "", 0, error))
            return -1;
    }
    edits->removes_tags = true;
    edits->keeps_listed_tags |= keep;
    for (; *text; text += 2 + (text[2] == ',')) {
        if (strcspn(text, ",") != 2)
            return fail(error, "expected tags of two characters, separated by commas");
        if (keep == edits->keeps_listed_tags && words_add(tags, text, 2, error))
            return -1;
    }
    return 0;
}

static int parse_removed_tags(const char *text, void *field, struct error *error)
{
    return add_tags(field, text + (*text == '^'), *text == '^', error);
}

static int parse_kept_tags(const char *text, void *field, struct error *error)
{
    return add_tags(field, text, true, error);
}

int choose_fate(struct request *request, enum fate fate, struct error *error)
{
    enum fate *chosen = &request->plan.recipe.edits.fate;
    if (*chosen != FATE_DROP)
        return fail(error, "another option already says what becomes of the rejected records");
    *chosen = fate;
    return 0;
}

int parse_rejects_path(const char *text, void *field, struct error *error)
{
    struct request *request = field;
    return choose_fate(request, FATE_SET_ASIDE, error)
               ? -1
               : set_text(text, &request->plan.selection.rejects.path, error);
}

static int choose_unmapping(const char *text, void *field, struct error *error)
{
    (void)text;
    return choose_fate(field, FATE_UNMAP, error);
}

const struct setting view_edit_settings[] = {
    {'x', "remove-tag", "TAGS", parse_removed_tags, FIELD(plan),
     "remove these tags, or with ^ all others"},
    {0, "keep-tag", "TAGS", parse_kept_tags, FIELD(plan), "remove all other tags"},
    {0, "add-flags", "FLAGS", parse_flags, EDIT(added_flags), "set these flags"},
    {0, "remove-flags", "FLAGS", parse_flags, EDIT(removed_flags), "clear these flags"},
    {'U', "output-unselected|unoutput", "FILE", parse_rejects_path, 0,
     "write the rejected records here, unchanged"},
    {'p', "unmap", NULL, choose_unmapping, 0, "write the rejected records as unmapped"},
    {'B', "remove-B", NULL, NULL, 0, NULL},
    {'P', "fetch-pairs", NULL, NULL, 0, NULL},
    {'z', "sanitize", "WHAT", NULL, 0, NULL},
    {0},
};

static int choose_fast(const char *text, void *field, struct error *error)
{
    (void)text;
    return parse_level("1", field, error);
}

static int parse_contig_table(const char *text, void *field, struct error *error)
{
    if (isdigit((unsigned char)*text) && access(text, F_OK))
        return fail(error, "no such file; for threads, use -@");
    return set_text(text, field, error);
}

const struct setting view_format_settings[] = {
    {'o', "output", "FILE", set_text, FIELD(plan.output.path),
     "write the records here [standard output]"},
    {'b', "bam", NULL, choose_bam, FIELD(plan.output.format), "the same as -O bam"},
    {'C', "cram", NULL, choose_cram, FIELD(plan.output.format), "the same as -O cram"},
    {'1', "fast", NULL, choose_fast, FIELD(plan.output.level), "compress quickly"},
    {'T', NULL, "FASTA", set_text, FIELD(plan.input.reference), "the same as --reference"},
    {'t', "fai-reference", "FILE", parse_contig_table, FIELD(plan.input.contig_table),
     "contigs and lengths, for SAM without @SQ lines"},
    {'S', NULL, NULL, set_nothing, 0, NULL},
    {0},
};

/* They are written as the others are, unless `by_name`. */
static int settle_rejects(struct request *request, const char *usual, bool by_name,
                          struct error *error)
{
    struct request twin = *request;
    struct sink_options *output = &twin.plan.output;
    output->path = request->plan.selection.rejects.path;
    if (by_name)
        *output = (struct sink_options){.path = output->path, .level = output->level};
    int status = settle_output(&twin, usual, error);
    request->plan.selection.rejects = *output;
    request->rejects_path = twin.output_path;
    return status;
}

int settle_selection(struct request *request, const char *usual, struct error *error)
{
    struct plan *plan = &request->plan;
    const struct rules *rules = &plan->recipe.rules;
    const struct bounds *ranges[] = {&rules->mapq, &rules->length, &rules->insert};
    static const char *const quantities[] = {"mapq", "length", "insert"};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (ranges[i]->least > ~ranges[i]->below_most)
            return fail(error, "--min-%s is above --max-%s", quantities[i], quantities[i]);
    /* htslib finds a CRAM's reference from its index too. */
    if (!plan->input.reference)
        plan->input.reference = plan->input.contig_table;
    if (plan->selection.rejects.path &&
        settle_rejects(request, usual, plan->selection.hints, error))
        return -1;
    return plan->selection.count ? 0 : settle_output(request, usual, error);
}

void free_selection(struct request *request)
{
    struct selection *selection = &request->plan.selection;
    name_sources_free(&selection->names);
    name_sources_free(&selection->read_groups);
    name_sources_free(&selection->tag_values);
    name_sources_free(&selection->tags);
    free(request->rejects_path);
}
