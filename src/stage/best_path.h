/* The tags of --traceback: where the best alignment begins on the contig, and its CIGAR. */
#ifndef BAMSIFT_STAGE_BEST_PATH_H
#define BAMSIFT_STAGE_BEST_PATH_H

#include "record/md.h"
#include "stage/rescore.h"

/* Goes along a window, knowing where the record's introns were taken out of it. */
struct window_cursor {
    struct cigar_walk intron;
    int64_t position, until; /* the next intron begins there */
};

SHARED void find_next_intron(struct window_cursor *cursor)
{
    cursor->until = INT64_MAX;
    while (cursor->until == INT64_MAX && cigar_next(&cursor->intron))
        if (cursor->intron.op == BAM_CREF_SKIP)
            cursor->until = cursor->intron.position;
}

/* Returns the length of the introns that lay before the next base. */
SHARED int64_t cross_introns(struct window_cursor *cursor)
{
    int64_t from = cursor->position;
    while (cursor->position == cursor->until) {
        cursor->position += cursor->intron.length;
        find_next_intron(cursor);
    }
    return cursor->position - from;
}

SHARED void write_operation(struct writer *out, uint32_t length, uint32_t op)
{
    if (length == 0)
        return;
    struct md_writer text = {*out, NULL};
    md_put_number(&text, length);
    md_put(&text, (uint32_t)BAM_CIGAR_STR[op]);
    *out = text.out;
}

/* Moves over `length` bases of the window, and writes them as `op` with the introns put back. */
SHARED void write_along_window(struct writer *out, struct window_cursor *cursor, int64_t length,
                               uint32_t op)
{
    while (length) {
        write_operation(out, (uint32_t)cross_introns(cursor), BAM_CREF_SKIP);
        int64_t part = MIN_OF(length, cursor->until - cursor->position);
        write_operation(out, (uint32_t)part, op);
        cursor->position += part;
        length -= part;
    }
}

/* A record that got no pair matches perfectly where it is. */
SHARED void write_best_path(struct writer *out, const struct work *work, uint32_t index,
                            const struct record *r)
{
    const struct measure *measure = &work->measures[index];
    if (!work->recipe.traceback || !measure->scored || measure->score == 0)
        return;
    const struct alignment *best =
        measure->has_pair ? pair_alignment(&work->pairs, &work->pairs.pairs[measure->pair]) : NULL;
    struct cigar_totals totals = cigar_totals(r);
    struct window_cursor cursor = {cigar_begin(r), r->position, 0};
    struct writer nowhere = {NULL, 0};
    find_next_intron(&cursor);
    if (best) {
        cursor.position = score_window(work, r, &totals).start;
        write_along_window(&nowhere, &cursor, best->target_start, BAM_CDEL);
    }
    cross_introns(&cursor);
    write_count_tag(out, TAG_NAME('y', 'o'), (uint32_t)cursor.position + 1);
    write_tag(out, TAG_NAME('y', 'a'), 'Z', 0);
    if (best) {
        write_operation(out, (uint32_t)best->query_start, BAM_CSOFT_CLIP);
        for (struct run_walk walk = runs_begin(best); runs_next(&walk);)
            if (walk.op == BAM_CINS)
                write_operation(out, walk.length, walk.op);
            else
                write_along_window(out, &cursor, walk.length, walk.op);
        write_operation(out, r->length - (uint32_t)best->query_end, BAM_CSOFT_CLIP);
    } else {
        write_along_window(out, &cursor, r->length, BAM_CEQUAL);
    }
    write_byte(out, '\0');
}

#endif
