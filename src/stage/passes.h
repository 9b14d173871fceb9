/* Every pass over a batch. Each back end builds its loop or kernel for a pass from this list. */
#ifndef BAMSIFT_STAGE_PASSES_H
#define BAMSIFT_STAGE_PASSES_H

#include "stage/census.h"
#include "stage/census_reads.h"
#include "stage/check.h"
#include "stage/duplicates.h"
#include "stage/emit.h"
#include "stage/fastq.h"
#include "stage/mates.h"
#include "stage/max_edits.h"
#include "stage/order.h"
#include "stage/rename.h"
#include "stage/rescore.h"
#include "stage/screen.h"

/* A SOLO function takes (work, index). A SPLIT one also takes (lane, lanes), and says how many GPU
 * threads share an item. */
#define FOR_EACH_PASS(SOLO, SPLIT)   \
    SOLO(size_renamed)               \
    SPLIT(copy_renamed, 8)           \
    SOLO(check_record)               \
    SOLO(collect_expression_verdict) \
    SOLO(count_record_errors)        \
    SOLO(propose_edit_pair)          \
    SPLIT(fill_edit_pair, 16)        \
    SPLIT(pack_edit_pair, 8)         \
    SOLO(collect_edit_verdict)       \
    SOLO(propose_score_pair)         \
    SPLIT(fill_score_pair, 16)       \
    SOLO(collect_score)              \
    SOLO(begin_search)               \
    SOLO(propose_places)             \
    SPLIT(fill_screen_pair, 2)       \
    SOLO(collect_place)              \
    SOLO(judge_screened)             \
    SOLO(propose_hit_score)          \
    SPLIT(fill_hit_score, 16)        \
    SOLO(collect_hit_score)          \
    SOLO(compare_md)                 \
    SOLO(size_record)                \
    SPLIT(emit_record, 8)            \
    SOLO(judge_mates)                \
    SOLO(count_unsettled)            \
    SOLO(direct_record)              \
    SOLO(size_waiting)               \
    SOLO(list_waiting)               \
    SOLO(size_spelling)              \
    SPLIT(spell_record, 16)          \
    SOLO(describe_for_index)         \
    SOLO(list_record)                \
    SPLIT(make_keyed_record, 8)      \
    SOLO(size_sorted_group)          \
    SOLO(size_sorted_item)           \
    SPLIT(gather_item, 8)            \
    SOLO(make_fence)                 \
    SOLO(read_fence)                 \
    SOLO(list_page)                  \
    SOLO(find_bounds)                \
    SOLO(note_verdict)               \
    SOLO(judge_template)             \
    SOLO(apply_mate_mark)            \
    SOLO(hold_back_last_template)    \
    SOLO(note_ends)                  \
    SOLO(note_places)                \
    SOLO(judge_place)                \
    SOLO(apply_duplicate_mark)       \
    SOLO(classify_record)            \
    SOLO(survey_read)                \
    SOLO(profile_record)             \
    SOLO(place_record)               \
    SOLO(survey_barcodes)            \
    SOLO(count_barcodes)

#define SOLO_CONSTANT(function) PASS_##function,
#define SPLIT_CONSTANT(function, lanes) PASS_##function,
enum pass { FOR_EACH_PASS(SOLO_CONSTANT, SPLIT_CONSTANT) N_PASSES };

#endif
