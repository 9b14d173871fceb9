/* bamsift index */
#include <htslib/hfile.h>

#include "cli/common.h"

/* Below this, bin numbers for the longest contigs would not fit the format. */
enum { SMALLEST_SHIFT = 5, LARGEST_SHIFT = 30 };

static int choose_bai(const char *text, void *field, struct error *error)
{
    (void)text, (void)error;
    ((struct index_options *)field)->format = INDEX_BAI;
    return 0;
}

static int choose_csi(const char *text, void *field, struct error *error)
{
    struct index_options *index = field;
    int64_t shift = index->shift;
    int status = text ? parse_number(text, SMALLEST_SHIFT, LARGEST_SHIFT, &shift, error) : 0;
    index->format = INDEX_CSI;
    index->shift = (int)shift;
    return status;
}

static const struct setting settings[] = {
    {'b', "bai", NULL, choose_bai, FIELD(plan.index),
     "write BAI [unless a contig is too long for it]"},
    {'c', "csi", NULL, choose_csi, FIELD(plan.index), "write CSI"},
    {'m', "min-shift", "N", choose_csi, FIELD(plan.index),
     "write CSI whose smallest bins span 2^N bases [14]"},
    {'M', NULL, NULL, set_true, FIELD(several_runs), "index every file that is named"},
    {'o', "output", "FILE", set_text, FIELD(plan.index.path),
     "write the index here [beside the input]"},
    {0},
};

/* A second name is the index's, unless that would write over something else. */
static bool may_name_index(const char *path)
{
    hFILE *file = hopen(path, "r");
    htsFormat format;
    if (!file)
        return true;
    bool is_index = hts_detect_format2(file, path, &format) == 0 && format.category == index_file;
    hclose_abruptly(file);
    return is_index;
}

static int finish_index(struct request *request, int argc, char **argv, struct error *error)
{
    struct index_options *index = &request->plan.index;
    index->wanted = true;
    if (argc == 2 && !index->path && !request->several_runs && may_name_index(argv[1]))
        index->path = argv[--argc];
    if (argc > 1 && !request->several_runs)
        return fail(error, "%s is not an index, and is left alone; -M indexes several files",
                    argv[1]);
    if (argc > 1 && index->path)
        return fail(error, "-o cannot name the indexes of several files");
    if (take_input(request, MIN_OF(argc, 1), argv, error))
        return -1;
    if (!index->path && strcmp(request->plan.input.path, "-") == 0)
        return fail(error, "name the index of standard input with -o");
    request->later_inputs = argc > 1 ? argv + 1 : NULL;
    return 0;
}

const struct command index_command = {
    .name = "index",
    .arguments = "INPUT [INDEX]",
    .summary = "Index a file sorted by coordinate, as samtools index does",
    .tables = (const struct setting *const[]){settings, input_settings, run_settings, NULL},
    .finish = finish_index,
};
