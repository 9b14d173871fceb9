#include "io/header_merge.h"

#include <inttypes.h>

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

int merge_header(sam_hdr_t *merged, sam_hdr_t *other, int number, struct renamings *renamings)
{
    struct line_merge job = {
        merged, other, number, "PG", "PP:", &renamings->programs, &renamings->programs};
    int status = merge_lines(&job);
    job.type = "RG";
    job.link = "PG:";
    job.own = &renamings->read_groups;
    status = status || merge_lines(&job) || merge_comments(&job) ? -1 : 0;
    ks_free(&job.line);
    ks_free(&job.revised);
    ks_free(&job.rival);
    return status;
}

static void renaming_free(struct renaming *renaming)
{
    for (int i = 0; i < renaming->count; i++) {
        free(renaming->old_ids[i]);
        free(renaming->new_ids[i]);
    }
    free(renaming->old_ids);
    free(renaming->new_ids);
}

void renamings_free(struct renamings *renamings)
{
    renaming_free(&renamings->read_groups);
    renaming_free(&renamings->programs);
}

/* An RG or PG tag, and the ID that it is to have. */
struct id_tag {
    const uint8_t *start, *end;
    const char *id;
};

static void note_tag(struct id_tag *tag, const struct tag_walk *walk,
                     const struct renaming *renaming)
{
    if (!tag->id && walk->tag[TAG_TYPE] == 'Z')
        *tag = (struct id_tag){walk->tag, walk->tag + walk->size,
                               current_id(renaming, (const char *)walk->tag + TAG_VALUE)};
}

static bool stays(const struct id_tag *tag, const uint8_t *end)
{
    return !tag->id || (tag->id == (const char *)tag->start + TAG_VALUE && tag->end == end);
}

const uint8_t *rename_record(const uint8_t *record, const struct renamings *renamings,
                             kstring_t *room)
{
    struct record r = record_view(record);
    struct id_tag group = {r.end, r.end}, program = group;
    struct tag_walk walk = tags_begin(r.tags, r.end);
    while (tags_next(&walk)) {
        if (walk.name == TAG_NAME('R', 'G'))
            note_tag(&group, &walk, &renamings->read_groups);
        else if (walk.name == TAG_NAME('P', 'G'))
            note_tag(&program, &walk, &renamings->programs);
    }
    if (walk.tag != r.end || (stays(&program, r.end) && stays(&group, program.start)))
        return record;
    size_t most = record_size(record) + (group.id ? strlen(group.id) : 0) +
                  (program.id ? strlen(program.id) : 0);
    if (ks_resize(room, most + BUFFER_PADDING) < 0)
        return NULL;
    const struct id_tag *first = group.start < program.start ? &group : &program;
    const struct id_tag *second = first == &group ? &program : &group;
    char *to = mempcpy(room->s, record, (size_t)(first->start - record));
    to = mempcpy(to, first->end, (size_t)(second->start - first->end));
    to = mempcpy(to, second->end, (size_t)(r.end - second->end));
    to = group.id ? stpcpy(stpcpy(to, "RGZ"), group.id) + 1 : to;
    to = program.id ? stpcpy(stpcpy(to, "PGZ"), program.id) + 1 : to;
    store_u32((uint8_t *)room->s, (uint32_t)(to - room->s) - 4);
    return (uint8_t *)room->s;
}
