/* bamsift-peers: whole programs around the libraries that snake, align and mutant are timed
 * against. Each thread takes a part of the file, and the sum of their answers is printed. */
#include <edlib.h>
#include <err.h>
#include <fcntl.h>
#include <parasail.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, MAX_THREADS = 1024 };

/* bamsift's default scoring. parasail's opening includes the gap's first base. */
enum { MATCH = 1, MISMATCH = -4, GAP_OPEN = 7, GAP_EXTEND = 1 };

static const char usage[] = "usage: bamsift-peers edlib PAIRS THREADS MAX_EDITS\n"
                            "       bamsift-peers parasail PAIRS THREADS FUNCTION\n"
                            "       bamsift-peers slide PROBLEM THREADS";

struct text {
    const char *start;
    int64_t size;
};

struct task {
    struct text file;
    int part, n_parts;
    int max_edits;
    const parasail_function_info_t *function;
    const parasail_matrix_t *matrix;
    int64_t (*answer)(const struct task *, struct text first, struct text second);
    int64_t sum;
};

/* Takes the text before the separator, and the separator, off `rest`. */
static struct text take_until(struct text *rest, char separator)
{
    const char *end = memchr(rest->start, separator, rest->size);
    if (!end)
        errx(EXIT_FAILURE, "the input ends inside a line");
    struct text taken = {rest->start, end - rest->start};
    *rest = (struct text){end + 1, rest->size - taken.size - 1};
    return taken;
}

static int64_t is_within_edits(const struct task *task, struct text first, struct text second)
{
    EdlibAlignResult result = edlibAlign(
        second.start, (int)second.size, first.start, (int)first.size,
        edlibNewAlignConfig(task->max_edits, EDLIB_MODE_NW, EDLIB_TASK_DISTANCE, NULL, 0));
    int distance = result.editDistance;
    edlibFreeAlignResult(result);
    return distance >= 0;
}

static int64_t best_score(const struct task *task, struct text first, struct text second)
{
    parasail_result_t *result =
        task->function->pointer(second.start, (int)second.size, first.start, (int)first.size,
                                GAP_OPEN, GAP_EXTEND, task->matrix);
    int score = result->score;
    if (task->function->is_trace)
        parasail_cigar_free(parasail_result_get_cigar(result, second.start, (int)second.size,
                                                      first.start, (int)first.size, task->matrix));
    parasail_result_free(result);
    return score;
}

static void *answer_pairs(void *argument)
{
    struct task *task = argument;
    struct text rest = task->file;
    const char *end = rest.start + rest.size * (task->part + 1) / task->n_parts;
    int64_t start = rest.size * task->part / task->n_parts, sum = 0;
    if (start) {
        rest = (struct text){rest.start + start - 1, rest.size - start + 1};
        take_until(&rest, '\n');
    }
    while (rest.start < end) {
        struct text first = take_until(&rest, '\t');
        sum += task->answer(task, first, take_until(&rest, '\n'));
    }
    task->sum = sum;
    return NULL;
}

/* The work of a plain `mutant`, without its rules: one look-up for each pair of letters. */
static void *slide(void *argument)
{
    struct task *task = argument;
    struct text rest = task->file;
    take_until(&rest, '\n');
    struct text a = take_until(&rest, '\n'), b = take_until(&rest, '\n');
    int weights[32][32];
    for (int i = 0; i < 32; i++)
        for (int j = 0; j < 32; j++)
            weights[i][j] = i == j ? 25 : -2;

    int64_t n_offsets = a.size - b.size + 1, end = n_offsets * (task->part + 1) / task->n_parts;
    for (int64_t offset = n_offsets * task->part / task->n_parts; offset < end; offset++) {
        int64_t score = 0;
        for (int64_t i = 0; i < b.size; i++)
            score += weights[b.start[i] & 31][a.start[offset + i] & 31];
        task->sum += score;
    }
    return NULL;
}

static struct text map_file(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    void *start = size < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);
    return (struct text){start, size};
}

int main(int argc, char **argv)
{
    struct task task = {.n_parts = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0};
    if (task.n_parts < 1 || task.n_parts > MAX_THREADS)
        errx(EXIT_USAGE, "%s", usage);
    if (argc == 5 && strcmp(argv[1], "edlib") == 0) {
        task.answer = is_within_edits;
        task.max_edits = (int)strtol(argv[4], NULL, 10);
    } else if (argc == 5 && strcmp(argv[1], "parasail") == 0) {
        task.answer = best_score;
        task.matrix = parasail_matrix_create("ACGT", MATCH, MISMATCH);
        if (!(task.function = parasail_lookup_function_info(argv[4])))
            errx(EXIT_USAGE, "parasail has no function %s", argv[4]);
    } else if (argc != 4 || strcmp(argv[1], "slide") != 0) {
        errx(EXIT_USAGE, "%s", usage);
    }
    task.file = map_file(argv[2]);

    static struct task tasks[MAX_THREADS];
    static pthread_t threads[MAX_THREADS];
    for (int i = 0; i < task.n_parts; i++) {
        tasks[i] = task;
        tasks[i].part = i;
        if (pthread_create(&threads[i], NULL, task.answer ? answer_pairs : slide, &tasks[i]))
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    long long sum = 0;
    for (int i = 0; i < task.n_parts; i++) {
        pthread_join(threads[i], NULL);
        sum += tasks[i].sum;
    }
    printf("%lld\n", sum);
    return 0;
}
