#include "io/header_merge.h"

#include <htslib/kstring.h>
#include <inttypes.h>

#include "base/portable.h"

static void describe_contig(const sam_hdr_t *header, int contig, struct error *text)
{
    if (contig < sam_hdr_nref(header))
        describe_error(text, "%s of %" PRId64 " bases", sam_hdr_tid2name(header, contig),
                       sam_hdr_tid2len(header, contig));
    else
        describe_error(text, "missing");
}

int compare_contigs(const sam_hdr_t *first, const char *first_name, const sam_hdr_t *other,
                    const char *other_name, struct error *error)
{
    int i = 0, n_shared = MIN_OF(sam_hdr_nref(first), sam_hdr_nref(other));
    while (i < n_shared && sam_hdr_tid2len(first, i) == sam_hdr_tid2len(other, i) &&
           strcmp(sam_hdr_tid2name(first, i), sam_hdr_tid2name(other, i)) == 0)
        i++;
    if (i == sam_hdr_nref(first) && i == sam_hdr_nref(other))
        return 0;
    struct error here, there;
    describe_contig(other, i, &here);
    describe_contig(first, i, &there);
    return fail(error,
                "%s: the inputs must have the same contigs, but contig %d is %s here and %s in %s",
                other_name, i + 1, here.message, there.message, first_name);
}

struct renaming {
    char **old_ids, **new_ids;
    int count;
};

/* Returns `id` itself unless it has changed. */
static const char *current_id(const struct renaming *renaming, const char *id)
{
    for (int i = 0; i < renaming->count; i++)
        if (strcmp(renaming->old_ids[i], id) == 0)
            return renaming->new_ids[i];
    return id;
}

/* The lines of one type. */
struct line_merge {
    sam_hdr_t *merged, *other;
    int number;
    const char *type;
    const char *link; /* the field that names a program */
    struct renaming *own;
    const struct renaming *programs;
    kstring_t line, revised, rival;
};

/* Puts a line of the other header in `revised`, with the IDs that have changed so far. */
static int revise_line(struct line_merge *job, int index)
{
    if (sam_hdr_find_line_pos(job->other, job->type, index, &job->line))
        return -1;
    ks_clear(&job->revised);
    for (char *rest = job->line.s, *field; (field = strsep(&rest, "\t"));) {
        const struct renaming *renaming = strncmp(field, "ID:", 3) == 0       ? job->own
                                          : strncmp(field, job->link, 3) == 0 ? job->programs
                                                                              : NULL;
        if (ksprintf(&job->revised, "%.*s%s%s", renaming ? 3 : 0, field,
                     renaming ? current_id(renaming, field + 3) : field, rest ? "\t" : "") < 0)
            return -1;
    }
    return 0;
}

static int give_new_id(struct line_merge *job, const char *id)
{
    kstring_t name = KS_INITIALIZE;
    int status = kputs(id, &name);
    while (status >= 0 && (sam_hdr_line_index(job->merged, job->type, name.s) >= 0 ||
                           sam_hdr_line_index(job->other, job->type, name.s) >= 0))
        status = ksprintf(&name, "-%d", job->number);
    job->own->new_ids[job->own->count] = name.s;
    return (job->own->old_ids[job->own->count++] = strdup(id)) && status >= 0 ? 0 : -1;
}

static int merge_lines(struct line_merge *job)
{
    struct renaming *own = job->own;
    int count = sam_hdr_count_lines(job->other, job->type), status = 0;
    if (count < 0 || !(own->old_ids = calloc((size_t)count + 1, sizeof(char *))) ||
        !(own->new_ids = calloc((size_t)count + 1, sizeof(char *))))
        return -1;
    /* A line that links to a renamed program differs in its turn. */
    for (int before = -1; before < own->count;) {
        before = own->count;
        for (int i = 0; i < count && status == 0; i++) {
            const char *id = sam_hdr_line_name(job->other, job->type, i);
            status = revise_line(job, i);
            if (status == 0 && current_id(own, id) == id &&
                sam_hdr_find_line_id(job->merged, job->type, "ID", id, &job->rival) == 0 &&
                strcmp(job->rival.s, job->revised.s) != 0)
                status = give_new_id(job, id);
        }
    }
    kstring_t *added = ks_clear(&job->rival);
    for (int i = 0; i < count && status == 0; i++)
        if (sam_hdr_line_index(job->merged, job->type,
                               current_id(own, sam_hdr_line_name(job->other, job->type, i))) < 0)
            status = revise_line(job, i) || ksprintf(added, "%s\n", job->revised.s) < 0 ? -1 : 0;
    return status == 0 && added->l ? sam_hdr_add_lines(job->merged, added->s, added->l) : status;
}

static int merge_comments(struct line_merge *job)
{
    for (int i = 0; i < sam_hdr_count_lines(job->other, "CO"); i++) {
        if (sam_hdr_find_line_pos(job->other, "CO", i, &job->line) || kputc('\n', &job->line) < 0)
            return -1;
        const char *text = sam_hdr_str(job->merged);
        if ((!text || !strstr(text, job->line.s)) &&
            sam_hdr_add_lines(job->merged, job->line.s, job->line.l))
            return -1;
    }
    return 0;
}

/* Also frees it. */
static int list_renaming(struct renaming *renaming, const char *type, kstring_t *list)
{
    int status = 0;
    for (int i = 0; i < renaming->count; i++) {
        if (!renaming->old_ids[i] || !renaming->new_ids[i] ||
            ksprintf(list, "%sZ%s%c%s%c", type, renaming->old_ids[i], 0, renaming->new_ids[i], 0) <
                0)
            status = -1;
        free(renaming->old_ids[i]);
        free(renaming->new_ids[i]);
    }
    free(renaming->old_ids);
    free(renaming->new_ids);
    return status;
}

int merge_header(sam_hdr_t *merged, sam_hdr_t *other, int number, kstring_t *renamings)
{
    struct renaming programs = {0}, groups = {0};
    struct line_merge job = {merged, other, number, "PG", "PP:", &programs, &programs};
    int status = merge_lines(&job);
    job.type = "RG";
    job.link = "PG:";
    job.own = &groups;
    status = status || merge_lines(&job) || merge_comments(&job);
    status |= list_renaming(&groups, "RG", renamings);
    status |= list_renaming(&programs, "PG", renamings);
    ks_free(&job.line);
    ks_free(&job.revised);
    ks_free(&job.rival);
    return status || kputc('\0', renamings) < 0 ? -1 : 0;
}
