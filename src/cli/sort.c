/* bamsift sort */
#include "cli/sort.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

int parse_tag_name(const char *text, void *field, struct error *error)
{
    if (!isalpha((unsigned char)text[0]) || !isalnum((unsigned char)text[1]) || text[2])
        return fail(error, "expected a tag of two characters, such as CB");
    *(uint32_t *)field = TAG_NAME(text[0], text[1]);
    return 0;
}

int parse_order(const char *text, void *field, struct error *error)
{
    static const char *const orders[] = {"coordinate", "name", "name-ascii", "tag:XX"};
    struct ordering *order = field;
    int index;
    *order = (struct ordering){.by = SORT_COORDINATE};
    if (strncasecmp(text, "tag:", 4) == 0)
        return parse_tag_name(text + 4, &order->tag, error);
    if (parse_word(text, orders, COUNT_OF(orders), &index, error))
        return -1;
    order->by = (enum sort_order)(SORT_COORDINATE + index);
    return 0;
}

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static int parse_folder(const char *text, void *field, struct error *error)
{
    *(const char **)field = text;
    errno = ENOTDIR;
    return is_folder(text) && !access(text, W_OK | X_OK) ? 0 : fail(error, "%s", strerror(errno));
}

const struct setting memory_settings[] = {
    {0, "memory", "SIZE", parse_size, FIELD(plan.memory),
     "take at most this much memory [half of what is allowed]"},
    {0, "temp-dir", "FOLDER", parse_folder, FIELD(plan.temp_folder),
     "put temporary files here [beside the output]"},
    {0},
};

/* Where the output is no regular file, its folder may well be /dev. */
static const char *usual_temp_prefix(const char *output)
{
    struct stat facts;
    const char *folder = getenv("TMPDIR");
    bool regular = strcmp(output, "-") != 0 && strncmp(output, "/dev/std", 8) != 0 &&
                   strncmp(output, "/dev/fd/", 8) != 0 &&
                   (stat(output, &facts) != 0 || S_ISREG(facts.st_mode));
    return regular ? output : folder && *folder ? folder : ".";
}

int settle_sort(struct request *request, struct error *error)
{
    struct plan *plan = &request->plan;
    struct ordering order = plan->recipe.order;
    if (plan->output.write_index && order.by && !is_coordinate_order(order))
        return fail(error, "--write-index needs coordinate order");
    if (plan->memory) {
        /* libdeflate's compressors are far larger from level 8 on. */
        uint64_t affordable = plan->memory / (plan->output.level >= 8 ? 32 << 20 : 8 << 20);
        plan->threads = (int)MIN_OF((uint64_t)plan->threads, MAX_OF(affordable, 4));
    }
    if (plan->temp_folder)
        return 0;
    const char *prefix =
        request->temp_prefix ? request->temp_prefix : usual_temp_prefix(plan->output.path);
    if (!(request->temp_folder = strdup(prefix)))
        return fail_memory(error);
    plan->temp_folder = is_folder(prefix) ? prefix : dirname(request->temp_folder);
    return 0;
}

static int choose_name(const char *text, void *field, struct error *error)
{
    (void)text, (void)error;
    enum sort_order *by = field;
    *by = MAX_OF(*by, SORT_NAME);
    return 0;
}

static int choose_ascii_name(const char *text, void *field, struct error *error)
{
    (void)text, (void)error;
    *(enum sort_order *)field = SORT_NAME_ASCII;
    return 0;
}

static int parse_thread_memory(const char *text, void *field, struct error *error)
{
    if (parse_size(text, field, error))
        return -1;
    return *(uint64_t *)field < 1 << 20 ? fail(error, "expected at least 1M; is a suffix missing?")
                                        : 0;
}

static const char no_minimisers[] = "bamsift does not sort by minimiser";

static const struct setting settings[] = {
    {'n', NULL, NULL, choose_name, FIELD(plan.recipe.order.by),
     "sort by name, with numbers in it by value"},
    {'N', NULL, NULL, choose_ascii_name, FIELD(plan.recipe.order.by), "sort by name, byte by byte"},
    {'t', NULL, "TAG", parse_tag_name, FIELD(plan.recipe.order.tag), "sort by this tag first"},
    {'o', "output", "FILE", set_text, FIELD(plan.output.path),
     "write the records here [standard output]"},
    {'l', "level", "N", parse_level, FIELD(plan.output.level), "compression level, 0 to 9 [6]"},
    {0, "write-index", NULL, set_true, FIELD(plan.output.write_index), "index the output"},
    {'m', NULL, "SIZE", parse_thread_memory, FIELD(thread_memory),
     "memory for each thread that -@ asks for"},
    {'T', NULL, "PREFIX", set_text, FIELD(temp_prefix),
     "put temporary files in this folder, or beside this name"},
    {'M', NULL, NULL, NULL, 0, no_minimisers},
    {'R', NULL, NULL, NULL, 0, no_minimisers},
    {'H', NULL, NULL, NULL, 0, no_minimisers},
    {'K', NULL, "N", NULL, 0, no_minimisers},
    {'I', NULL, "FILE", NULL, 0, no_minimisers},
    {'w', NULL, "N", NULL, 0, no_minimisers},
    {0, "template-coordinate", NULL, NULL, 0, NULL},
    {0},
};

static int finish_sort(struct request *request, int argc, char **argv, struct error *error)
{
    struct plan *plan = &request->plan;
    struct ordering *order = &plan->recipe.order;
    order->by = order->by ? order->by : SORT_COORDINATE;
    if (request->thread_memory && !plan->memory)
        plan->memory = request->thread_memory * (uint64_t)MAX_OF(request->threads_asked, 1);
    if (plan->output.write_index && !is_coordinate_order(*order)) {
        fputs("bamsift sort: ignoring --write-index, which needs coordinate order\n", stderr);
        plan->output.write_index = false;
    }
    if (take_input(request, argc, argv, error) || settle_output(request, "bam", error))
        return -1;
    /* As in samtools. No record is lost, and the input stays until the output is whole. */
    plan->replaces_input =
        strcmp(plan->input.path, plan->output.path) == 0 && strcmp(plan->input.path, "-") != 0;
    return settle_sort(request, error);
}

const struct command sort_command = {
    .name = "sort",
    .arguments = "[INPUT]",
    .summary = "Sort by coordinate, name or tag, as samtools sort does",
    .tables = (const struct setting *const[]){settings, memory_settings, output_settings,
                                              input_settings, run_settings, NULL},
    .finish = finish_sort,
};
