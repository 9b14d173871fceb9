/* Reading what the rules look up, and getting it to where the back end can search it. */
#include "engine/engine.h"
#include "io/header.h"
#include "io/htslib.h"
#include "io/region_list.h"

/* The read groups whose LB it is. */
static int list_library(sam_hdr_t *header, const char *library, struct name_sources *groups,
                        struct error *error)
{
    kstring_t value = KS_INITIALIZE;
    int status = 0;
    for (int i = 0; i < sam_hdr_count_lines(header, "RG") && status == 0; i++) {
        const char *id = sam_hdr_line_name(header, "RG", i);
        if (sam_hdr_find_tag_pos(header, "RG", i, "LB", &value) == 0 &&
            strcmp(value.s, library) == 0)
            status = words_add(&groups->names, id, strlen(id), error);
    }
    ks_free(&value);
    return status;
}

static int read_library(struct engine *engine, struct error *error)
{
    const struct selection *selection = &engine->plan->selection;
    struct name_set *set = &engine->lists.library_groups;
    struct name_sources groups = {0};
    int status = list_library(source_header(engine->source), selection->library, &groups, error);
    if (status == 0 && groups.names.count)
        status = name_set_from(set, &groups, error);
    else if (status == 0 && selection->hints)
        status = fail(
            error, "-l %s: the header has no such library; for the compression level, use --level",
            selection->library);
    else if (status == 0 && name_set_build(set, NULL, 0))
        status = fail_memory(error);
    name_sources_free(&groups);
    return status;
}

static int check_read_groups(const struct engine *engine, struct error *error)
{
    sam_hdr_t *header = source_header(engine->source);
    if (engine->recipe.rules.needs_read_group && sam_hdr_count_lines(header, "RG") == 0)
        return fail(error, "-n keeps the records that have a read group, and the header has none; "
                           "to sort by name, use --sort name");
    const struct words *names = &engine->plan->selection.read_groups.names;
    FOR_EACH_WORD (name, names)
        if (sam_hdr_line_index(header, "RG", name) >= 0)
            return 0;
    return names->count
               ? fail(
                     error,
                     "-r %s: the header has no such read group; for the reference, use --reference",
                     names->text.s)
               : 0;
}

int read_lists(struct engine *engine, struct error *error)
{
    const struct selection *selection = &engine->plan->selection;
    sam_hdr_t *header = source_header(engine->source);
    struct lists *lists = &engine->lists;
    if ((selection->library || selection->regions || selection->excluded_regions) &&
        header_parse(header, source_name(engine->source), error))
        return -1;
    if (selection->expression &&
        !(engine->expression = expression_new(selection->expression, header, engine->team)))
        return fail_memory(error);
    bool failed = (selection->hints && check_read_groups(engine, error)) ||
                  (selection->library && read_library(engine, error)) ||
                  (selection->regions &&
                   regions_from_table(&lists->regions, header, selection->regions, 0, error)) ||
                  (selection->excluded_regions &&
                   regions_from_table(&lists->excluded_regions, header, selection->excluded_regions,
                                      0, error)) ||
                  name_set_from(&lists->names, &selection->names, error) ||
                  name_set_from(&lists->read_groups, &selection->read_groups, error) ||
                  name_set_from(&lists->tag_values, &selection->tag_values, error) ||
                  name_set_from(&lists->tags, &selection->tags, error);
    return failed ? -1 : 0;
}

#define REGION_LISTS(lists)                           \
    {                                                 \
        &(lists)->regions, &(lists)->excluded_regions \
    }
#define NAME_LISTS(lists)                                                                       \
    {                                                                                           \
        &(lists)->names, &(lists)->read_groups, &(lists)->library_groups, &(lists)->tag_values, \
            &(lists)->tags                                                                      \
    }

int share_lists(struct engine *engine, struct error *error)
{
    struct device *device = &engine->device;
    struct buffer *next = engine->list_buffers;
    engine->recipe.lists = engine->lists;
    struct regions *regions[] = REGION_LISTS(&engine->recipe.lists);
    struct name_set *sets[] = NAME_LISTS(&engine->recipe.lists);
    _Static_assert(COUNT_OF(regions) + COUNT_OF(sets) + 1 == COUNT_OF(engine->list_buffers), "");
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        regions[i]->spans = buffer_share(device, next++, regions[i]->spans,
                                         regions[i]->count * sizeof(struct span));
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        sets[i]->words = buffer_share(device, next++, sets[i]->words, sets[i]->size);
    const kstring_t *renamings = source_renamings(engine->source);
    if (renamings)
        engine->recipe.lists.renamings = buffer_share(device, next, renamings->s, renamings->l);
    return device_wait(device, error);
}

void free_lists(struct engine *engine)
{
    struct regions *regions[] = REGION_LISTS(&engine->lists);
    struct name_set *sets[] = NAME_LISTS(&engine->lists);
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        free((void *)regions[i]->spans);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free((void *)sets[i]->words);
    expression_free(engine->expression);
}

int selected_header(const struct engine *engine, sam_hdr_t **header, struct error *error)
{
    enum fate fate = engine->recipe.edits.fate;
    bool narrows = engine->lists.read_groups.words && fate != FATE_MARK && fate != FATE_UNMAP;
    *header =
        narrows ? header_with_read_groups(source_header(engine->source), &engine->lists.read_groups,
                                          !engine->recipe.rules.excludes_read_groups)
                : NULL;
    if (narrows && !*header)
        return fail(error, "cannot update the header: %s", htslib_cause());
    return 0;
}
