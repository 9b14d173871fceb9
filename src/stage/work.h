/* What a pass over a batch sees. Every pointer is into the back end's memory. */
#ifndef BAMSIFT_STAGE_WORK_H
#define BAMSIFT_STAGE_WORK_H

#include "align/pairs.h"
#include "stage/census_work.h"
#include "stage/editing.h"
#include "stage/items.h"
#include "stage/joining.h"
#include "stage/rules.h"
#include "stage/screening.h"
#include "stage/sort_keys.h"
#include "stage/spelling.h"

/* The part of a command's plan that concerns single records. */
struct recipe {
    struct rules rules;
    struct lists lists;
    struct edits edits;
    struct counting counting;
    struct scoring scoring;
    struct ordering order;
    struct screen_rules screen;
    enum pair_mode pairs;
    enum pair_mode fastq_pairs; /* in its place for mates from FASTQ, which need no finding */
    struct duplicate_options duplicates;
    uint32_t flank;
    bool tag_errors, rescore, traceback;
    bool measure_all;     /* even rejected records, whose values were asked for */
    bool needs_bases;     /* for the records that are kept or measured */
    bool needs_all_bases; /* for every record */
    bool reads_tags;      /* so they must be well formed */
    bool ignore_missing_contigs;
};

/* Records in their source's own bytes. They need not lie in order or side by side. */
struct batch {
    uint8_t *bytes;
    uint32_t *offsets;
    uint32_t count;
};

enum record_fault {
    FAULT_NONE,
    FAULT_FIELDS,
    FAULT_CONTIG_ID,
    FAULT_CIGAR_LENGTH,
    FAULT_TAGS,
    FAULT_NAME,
    FAULT_CONTIG_MISSING,
    FAULT_ERRORS_UNKNOWN,
    FAULT_TOO_LARGE,
    FAULT_NO_MATE,
    FAULT_UNSEEDED,
};

/* What passes report about a batch as a whole. */
struct status {
    uint64_t fault; /* inverted, so that 0 is none and the largest is the earliest record's */
    uint64_t n_wanted, n_pairs, arena_size;
    uint64_t verdicts[N_VERDICTS], n_unchecked, n_corrected, any_renamed, any_converted,
        any_barcode;
};

struct measure {
    struct error_counts errors;
    int32_t score, own_score;
    uint32_t pair; /* its index among those scored, if it has one */
    bool counted, scored, has_pair;
};

/* How a record's NM and MD are to change. */
struct md_repair {
    uint32_t wrong_nm, wrong_md; /* where the tags to be removed lie in the record, or 0 */
    uint32_t edits;
    uint32_t md_size; /* with its NUL, or 0 if no MD is added */
    bool adds_nm;
};

/* A kept record's place in the output: its number above these bits, its offset in them. */
enum { PLACE_SHIFT = 40 };

/* Room before an output batch's records, for the end of the batch before. */
enum { OUTPUT_LEAD = 65536 };

struct index_entry {
    int32_t contig, position;
    uint32_t span; /* 0 for an unmapped record */
};

struct work {
    struct recipe recipe;
    struct genome genome;
    struct batch batch;
    struct status *status;
    uint8_t *verdicts;
    rule_set *failures; /* the rules found failed, which with measure_all is all that were */
    const uint8_t *expression_holds;
    const uint32_t *origins; /* where each record's list of renamings begins */
    uint32_t origin_step;    /* 0 if they share one */
    struct md_repair *md_repairs;
    struct measure *measures;
    uint32_t *pieces_asked; /* a flag for each piece of the genome */
    uint32_t *wanted;       /* the pieces newly flagged */
    struct pair_set pairs;
    uint64_t *places;
    bool emits_rejects;
    struct batch output;
    uint32_t output_lead; /* where its first record goes */
    struct holding holding;
    struct joining joining;
    struct spelling spelling;
    struct screening screening;
    struct index_entry *entries;
    struct census_work census;
};

SHARED struct record batch_record(const struct batch *batch, uint32_t index)
{
    return record_view(batch->bytes + batch->offsets[index]);
}

/* By -x or --keep-tag. */
SHARED bool tag_is_removed(const struct recipe *recipe, const uint8_t *tag)
{
    return recipe->edits.removes_tags &&
           is_listed(&recipe->lists.tags, tag, 2) != recipe->edits.keeps_listed_tags;
}

SHARED void raise_fault(const struct work *work, uint32_t index, enum record_fault fault)
{
    keep_largest(&work->status->fault, ~((uint64_t)index << 8 | fault));
}

SHARED void set_failures(const struct work *work, uint32_t index, rule_set failures)
{
    rule_set failed = failures & ~UNCHECKED;
    work->failures[index] = failures;
    work->verdicts[index] = (uint8_t)(failed ? trailing_zeros(failed) : KEPT);
}

SHARED void add_failures(const struct work *work, uint32_t index, rule_set failures)
{
    if (failures)
        set_failures(work, index, work->failures[index] | failures);
}

SHARED bool is_measured(const struct work *work, uint32_t index)
{
    bool may_be_rescued = work->recipe.pairs == PAIRS_EITHER && work->verdicts[index] != RULE_FLAGS;
    return work->verdicts[index] == KEPT || work->recipe.measure_all || may_be_rescued;
}

#endif
