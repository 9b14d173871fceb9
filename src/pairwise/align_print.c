/* Alignments as rows of a table, or drawn. */
#include <ctype.h>
#include <inttypes.h>

#include "base/digits.h"
#include "pairwise/align.h"

/* A run takes at most this many characters for each of its bytes, and a row's numbers this many. */
enum { RUN_CHARACTERS = 3, ROW_CHARACTERS = 128, DRAWN_WIDTH = 60 };

/* The CIGAR, then `between`, then the identity to six places, rounded down. */
static char *put_path(char *to, const struct alignment *alignment, const char *between)
{
    const uint64_t million = 1000000;
    uint64_t matches = 0, columns = 0;
    for (struct run_walk walk = runs_begin(alignment); runs_next(&walk);) {
        to = put_number(to, walk.length, bam_cigar_opchr(walk.op));
        matches += walk.op == BAM_CEQUAL ? walk.length : 0;
        columns += walk.length;
    }
    uint64_t millionths = million * matches / MAX_OF(columns, 1);
    to = put_number(stpcpy(to, between), millionths / million, '.');
    char *end = put_number(to - 1, million + millionths % million, '\n');
    to[-1] = '.';
    return end;
}

static void print_row(kstring_t *out, uint64_t number, int32_t score,
                      const struct alignment *alignment)
{
    char *to = put_number(out->s + out->l, number, '\t');
    to = put_number(to, (uint32_t)score, alignment ? '\t' : '\n');
    if (alignment && score == 0) {
        to = stpcpy(to, "NA\tNA\tNA\tNA\t*\tNA\n");
    } else if (alignment) {
        to = put_number(to, (uint32_t)alignment->target_start + 1, '\t');
        to = put_number(to, (uint32_t)alignment->target_end, '\t');
        to = put_number(to, (uint32_t)alignment->query_start + 1, '\t');
        to = put_number(to, (uint32_t)alignment->query_end, '\t');
        to = put_path(to, alignment, "\t");
    }
    out->l = (size_t)(to - out->s);
}

struct drawn_side {
    const char *letters;
    int32_t shown, next; /* positions, from 0: where this block began, and where it has got to */
    char line[DRAWN_WIDTH];
};

struct drawing {
    struct drawn_side first, second;
    char marks[DRAWN_WIDTH];
    int filled, digits;
};

static int draw_side(kstring_t *out, const char *name, const struct drawing *drawing,
                     struct drawn_side *side)
{
    /* A block that is all gap shows the last position before it. */
    int32_t start = MIN_OF(side->shown + 1, side->next);
    side->shown = side->next;
    return ksprintf(out, "%-6s %*d %.*s %d\n", name, drawing->digits, start, drawing->filled,
                    side->line, side->next);
}

static bool draw_block(kstring_t *out, struct drawing *drawing)
{
    int marked = drawing->filled;
    while (marked && drawing->marks[marked - 1] == ' ')
        marked--;
    bool drawn = draw_side(out, "first", drawing, &drawing->first) >= 0 &&
                 ksprintf(out, "%*s%.*s\n", marked ? 8 + drawing->digits : 0, "", marked,
                          drawing->marks) >= 0 &&
                 draw_side(out, "second", drawing, &drawing->second) >= 0 && kputc('\n', out) >= 0;
    drawing->filled = 0;
    return drawn;
}

static void draw_letter(struct drawn_side *side, int column, bool gap)
{
    side->line[column] = (char)(gap ? '-' : toupper(side->letters[side->next++]));
}

static bool draw(struct task *task, uint32_t index, int32_t score,
                 const struct alignment *alignment)
{
    const struct sequence_pair *given = &task_pairs(task)[index];
    kstring_t *out = &task->out;
    if (ksprintf(out, "pair %" PRIu64 ": score %d, %s", task->first_pair + index + 1, score,
                 score ? "cigar " : "no alignment\n\n") < 0)
        return false;
    if (score)
        out->l = (size_t)(put_path(out->s + out->l, alignment, ", identity ") - out->s);
    struct drawing drawing = {
        {task->letters + given->first.start, alignment->target_start, alignment->target_start},
        {task->letters + given->second.start, alignment->query_start, alignment->query_start},
        .digits = snprintf(NULL, 0, "%d", MAX_OF(alignment->target_end, alignment->query_end))};
    for (struct run_walk walk = runs_begin(alignment); runs_next(&walk);) {
        for (uint32_t i = 0; i < walk.length; i++) {
            draw_letter(&drawing.first, drawing.filled, walk.op == BAM_CINS);
            draw_letter(&drawing.second, drawing.filled, walk.op == BAM_CDEL);
            drawing.marks[drawing.filled++] = walk.op == BAM_CEQUAL  ? '|'
                                              : walk.op == BAM_CDIFF ? '.'
                                                                     : ' ';
            if (drawing.filled == DRAWN_WIDTH && !draw_block(out, &drawing))
                return false;
        }
    }
    return drawing.filled == 0 || draw_block(out, &drawing);
}

int print_alignments(struct task *task, struct error *error)
{
    const struct pairwise_plan *plan = &task->run->plan->pairwise;
    const uint32_t *places = (const uint32_t *)task->details.s;
    for (uint32_t i = 0; i < task->set.count; i++) {
        const struct pair *pair = &task->set.pairs[places[i]];
        const struct alignment *alignment =
            plan->score_only ? NULL : pair_alignment(&task->set, pair);
        if (ks_expand(&task->out,
                      ROW_CHARACTERS + (alignment ? RUN_CHARACTERS * alignment->n_runs : 0)) < 0)
            return fail_memory(error);
        if (!alignment || !plan->pretty)
            print_row(&task->out, task->first_pair + i + 1, pair->result, alignment);
        else if (!draw(task, i, pair->result, alignment))
            return fail_memory(error);
    }
    return 0;
}
