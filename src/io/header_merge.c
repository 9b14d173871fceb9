#include "io/header_merge.h"

#include <htslib/khash_str2int.h>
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

/* For each of a header's lines of one type, its new ID or NULL. */
struct renaming {
    sam_hdr_t *header;
    const char *type;
    char **new_ids;
    int n_lines, count;
};

/* Returns `id` itself unless it has changed. */
static const char *current_id(const struct renaming *renaming, const char *id)
{
    int line = renaming->count ? sam_hdr_line_index(renaming->header, renaming->type, id) : -1;
    return line >= 0 && renaming->new_ids[line] ? renaming->new_ids[line] : id;
}

/* The lines of one type. */
struct line_merge {
    sam_hdr_t *merged, *other;
    int number;
    const char *link; /* the field that names a program */
    struct renaming *own;
    const struct renaming *programs;
    kstring_t line, revised, rival;
};

/* Puts a line of the other header in `revised`, with the IDs that have changed so far. */
static int revise_line(struct line_merge *job, int index)
{
    if (sam_hdr_find_line_pos(job->other, job->own->type, index, &job->line))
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
    while (status >= 0 && (sam_hdr_line_index(job->merged, job->own->type, name.s) >= 0 ||
                           sam_hdr_line_index(job->other, job->own->type, name.s) >= 0))
        status = ksprintf(&name, "-%d", job->number);
    job->own->new_ids[sam_hdr_line_index(job->other, job->own->type, id)] = name.s;
    job->own->count++;
    return status >= 0 ? 0 : -1;
}

static int merge_lines(struct line_merge *job)
{
    struct renaming *own = job->own;
    int count = sam_hdr_count_lines(job->other, job->own->type), status = 0;
    if (count < 0 || !(own->new_ids = calloc((size_t)count + 1, sizeof(char *))))
        return -1;
    own->n_lines = count;
    /* A line that links to a renamed program differs in its turn. */
    for (int before = -1; before < own->count;) {
        before = own->count;
        for (int i = 0; i < count && status == 0; i++) {
            const char *id = sam_hdr_line_name(job->other, job->own->type, i);
            int found = sam_hdr_find_line_id(job->merged, own->type, "ID", id, &job->rival);
            status = found < -1 ? -1 : revise_line(job, i);
            if (status == 0 && found == 0 && current_id(own, id) == id &&
                strcmp(job->rival.s, job->revised.s) != 0)
                status = give_new_id(job, id);
        }
    }
    kstring_t *added = ks_clear(&job->rival);
    for (int i = 0; i < count && status == 0; i++)
        if (sam_hdr_line_index(job->merged, job->own->type,
                               current_id(own, sam_hdr_line_name(job->other, job->own->type, i))) <
            0)
            status = revise_line(job, i) || ksprintf(added, "%s\n", job->revised.s) < 0 ? -1 : 0;
    return status == 0 && added->l ? sam_hdr_add_lines(job->merged, added->s, added->l) : status;
}

/* Adds the comments in `text`, which it cuts up, to those seen. Those that were not yet among them
 * go to `added`, unless that is NULL. */
static int meet_comments(char *text, void *seen, kstring_t *added)
{
    for (char *line; (line = strsep(&text, "\n"));)
        if (strncmp(line, "@CO\t", 4) == 0 && !khash_str2int_has_key(seen, line) &&
            (khash_str2int_set(seen, line, 0) < 0 || (added && ksprintf(added, "%s\n", line) < 0)))
            return -1;
    return 0;
}

static int copy_text(sam_hdr_t *header, kstring_t *copy)
{
    const char *text = sam_hdr_str(header);
    return text && kputs(text, ks_clear(copy)) >= 0 ? 0 : -1;
}

static int merge_comments(struct line_merge *job)
{
    if (sam_hdr_count_lines(job->other, "CO") == 0)
        return 0;
    void *seen = khash_str2int_init();
    kstring_t *added = ks_clear(&job->rival);
    bool failed = !seen || copy_text(job->merged, &job->revised) ||
                  copy_text(job->other, &job->line) || meet_comments(job->revised.s, seen, NULL) ||
                  meet_comments(job->line.s, seen, added) ||
                  (added->l && sam_hdr_add_lines(job->merged, added->s, added->l));
    khash_str2int_destroy(seen);
    return failed ? -1 : 0;
}

/* Lists each renamed line's old tag, which the caller frees, and its new ID. */
static int list_renaming(const struct renaming *renaming, char **old_tags, const char **new_ids)
{
    for (int i = 0; i < renaming->n_lines; i++) {
        if (!renaming->new_ids[i])
            continue;
        const char *id = sam_hdr_line_name(renaming->header, renaming->type, i);
        if (!(*old_tags = calloc(sizeof "RGZ" + strlen(id), 1)))
            return -1;
        sprintf(*old_tags++, "%sZ%s", renaming->type, id);
        *new_ids++ = renaming->new_ids[i];
    }
    return 0;
}

static int pack_renamings(const struct name_set *old_tags, const char **new_ids, uint32_t count,
                          kstring_t *list)
{
    struct renamings head = {count, old_tags->mask};
    size_t place = sizeof head + count * sizeof(uint32_t) + old_tags->size;
    bool failed = kputsn_(&head, sizeof head, list) < 0;
    for (uint32_t i = 0; i < count; place += strlen(new_ids[i++]) + 1)
        failed |= kputsn_(&(uint32_t){(uint32_t)place}, sizeof(uint32_t), list) < 0;
    failed |= count && kputsn_(old_tags->words, old_tags->size, list) < 0;
    for (uint32_t i = 0; i < count; i++)
        failed |= kputsn_(new_ids[i], strlen(new_ids[i]) + 1, list) < 0;
    /* The next list begins on a word. */
    return failed || kputsn_("\0\0", round_up(list->l, 4) - list->l, list) < 0 ? -1 : 0;
}

static int append_renamings(const struct renaming *groups, const struct renaming *programs,
                            kstring_t *list)
{
    uint32_t count = (uint32_t)(groups->count + programs->count);
    char **old_tags = calloc(count + 1, sizeof *old_tags);
    const char **new_ids = calloc(count + 1, sizeof *new_ids);
    struct name_set set = {0};
    bool failed = !old_tags || !new_ids || list_renaming(groups, old_tags, new_ids) ||
                  list_renaming(programs, old_tags + groups->count, new_ids + groups->count) ||
                  name_set_build(&set, old_tags, count) ||
                  pack_renamings(&set, new_ids, count, list);
    for (uint32_t i = 0; old_tags && i < count; i++)
        free(old_tags[i]);
    free(old_tags);
    free(new_ids);
    free((void *)set.words);
    return failed ? -1 : 0;
}

static void free_renaming(struct renaming *renaming)
{
    for (int i = 0; i < renaming->n_lines; i++)
        free(renaming->new_ids[i]);
    free(renaming->new_ids);
}

int merge_header(sam_hdr_t *merged, sam_hdr_t *other, int number, kstring_t *renamings)
{
    struct renaming programs = {other, "PG"}, groups = {other, "RG"};
    struct line_merge job = {merged, other, number, "PP:", &programs, &programs};
    bool failed = merge_lines(&job);
    job.link = "PG:";
    job.own = &groups;
    failed = failed || merge_lines(&job) || merge_comments(&job) ||
             append_renamings(&groups, &programs, renamings);
    free_renaming(&groups);
    free_renaming(&programs);
    ks_free(&job.line);
    ks_free(&job.revised);
    ks_free(&job.rival);
    return failed ? -1 : 0;
}
