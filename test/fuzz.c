/* libFuzzer's entry. It writes the file `fuzzed` as the files `prefix`, the input and `suffix`, and
 * runs the line of the file `commands` that the input's first byte picks. test_fuzz.py makes them.
 */
#include <getopt.h>
#include <htslib/kstring.h>

#include "cli/request.h"

enum { MOST_WORDS = 64 };

static kstring_t prefix, suffix, lines;
static int *line_starts, n_lines;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for it */
uint32_t __wrap_libdeflate_crc32(uint32_t crc, const void *bytes, size_t size)
{
    (void)bytes, (void)size;
    return crc;
}

static void load(const char *path, kstring_t *text)
{
    FILE *file = fopen(path, "r");
    for (int byte; file && (byte = fgetc(file)) != EOF;)
        kputc(byte, text);
    if (!file || fclose(file))
        abort();
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    load("prefix", &prefix);
    load("suffix", &suffix);
    load("commands", &lines);
    line_starts = ksplit(&lines, '\n', &n_lines);
    hts_set_log_level(HTS_LOG_OFF);
    return 0;
}

static void write_input(const uint8_t *data, size_t size)
{
    FILE *file = fopen("fuzzed", "w");
    if (!file)
        abort();
    fwrite(ks_c_str(&prefix), 1, prefix.l, file);
    fwrite(data, 1, size, file);
    fwrite(ks_c_str(&suffix), 1, suffix.l, file);
    if (fclose(file))
        abort();
}

static int split_words(char *line, char **words)
{
    int count = 0;
    words[count++] = "bamsift";
    while (count < MOST_WORDS && (words[count] = strsep(&line, " ")))
        count++;
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint64_t n_finished;
    char *words[MOST_WORDS + 1] = {0};
    struct outputs outputs = {.first = NULL};
    struct outcome outcome = {0};
    struct request request;
    struct error error = {0};
    if (size == 0)
        return 0;
    write_input(data + 1, size - 1);
    char *line = strdup(lines.s + line_starts[data[0] % n_lines]);
    int count = split_words(line, words);
    const struct command *command = find_command(words[1]);
    optind = 0;
    if (read_request(command, count, words, &request, &error)) {
        fprintf(stderr, "wrong command: %s\n", error.message);
        exit(EXIT_USAGE);
    }
    if (run_request(command, &request, &outputs, &outcome, &error) == 0) {
        if (n_finished++ == 0)
            fputs("a run finished\n", stderr);
    } else if (!error.message[0]) {
        abort();
    }
    outputs_abandon(&outputs);
    outputs_free(&outputs);
    free_request(&request);
    free(line);
    return 0;
}
