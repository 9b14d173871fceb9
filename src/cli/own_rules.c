/* The rules that samtools does not have. */
#include "cli/rules.h"

static int parse_orientation(const char *text, void *field, struct error *error)
{
    static const char *const words[] = {[INWARD] = "fr", [OUTWARD] = "rf", [SAME_STRAND] = "ff"};
    return parse_word(text, words, COUNT_OF(words), field, error);
}

static int parse_most(const char *text, void *field, struct error *error)
{
    uint32_t most;
    int status = parse_count(text, &most, error);
    ((struct bounds *)field)->below_most = ~most;
    return status;
}

const struct setting own_rule_settings[] = {
    {0, "max-mapq", "N", parse_most, RULE(mapq), "keep records with MAPQ of at most N", RULE_MAPQ},
    {0, "exclude-regions", "BED", set_text_once, FIELD(plan.selection.excluded_regions),
     "drop records that overlap these regions", RULE_EXCLUDED_REGIONS},
    {0, "min-length", "N", parse_count, RULE(length.least), "keep reads of at least N bases",
     RULE_LENGTH},
    {0, "max-length", "N", parse_most, RULE(length), "keep reads of at most N bases", RULE_LENGTH},
    {0, "max-n", "N|N%", parse_amount, RULE(max_n), "keep reads with at most N bases that are N",
     RULE_N_BASES},
    {0, "same-contig", NULL, set_nothing, 0, "keep pairs with both mates on one contig",
     RULE_SAME_CONTIG},
    {0, "orientation", "fr|rf|ff", parse_orientation, RULE(orientation),
     "keep pairs that point this way", RULE_ORIENTATION},
    {0, "min-insert", "N", parse_count, RULE(insert.least),
     "keep pairs with an insert of at least N", RULE_INSERT},
    {0, "max-insert", "N", parse_most, RULE(insert), "keep pairs with an insert of at most N",
     RULE_INSERT},
    {0, "min-mean-quality", "Q", parse_quality, RULE(min_mean_quality),
     "keep reads with at least this mean quality", RULE_MEAN_QUALITY},
    {0, "min-aligned-length", "N", parse_count, RULE(min_aligned_length),
     "keep reads with at least N bases aligned", RULE_ALIGNED_LENGTH},
    {0, "min-aligned-fraction", "SHARE", parse_fraction, RULE(min_aligned_fraction),
     "keep reads with at least this share aligned", RULE_ALIGNED_FRACTION},
    {0, "max-clip", "N|N%", parse_amount, RULE(max_clip),
     "keep reads with at most N clipped at each end", RULE_CLIP},
    {0, "max-indel-bases", "N", parse_count, RULE(max_indel_bases),
     "keep reads with at most N inserted and deleted", RULE_INDEL_BASES},
    {0, "max-mismatches", "N", parse_count, RULE(max_mismatches),
     "keep reads with at most N mismatches", RULE_MISMATCHES},
    {0, "max-errors", "N", parse_count, RULE(max_errors), "keep reads with at most N errors",
     RULE_ERRORS},
    {0, "min-identity", "SHARE", parse_fraction, RULE(min_identity),
     "keep reads with at least this identity", RULE_IDENTITY},
    {0, "min-gap-compressed-identity", "SHARE", parse_fraction, RULE(min_gap_compressed_identity),
     "the same, counting each gap once", RULE_GAP_COMPRESSED_IDENTITY},
    {0, "max-edits", "N|N%", parse_amount, RULE(max_edits),
     "keep reads within N edits of the reference", RULE_EDITS},
    {0, "count-clips", NULL, set_true, RULE(count_clips), "make --max-edits judge soft clips too"},
    {0},
};
