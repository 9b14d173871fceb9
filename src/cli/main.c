/* The command layer: the only place that prints messages and exits. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/system.h"
#include "cli/progress.h"
#include "cli/request.h"
#include "cli/spelling.h"
#include "cli/version.h"
#include "io/htslib.h"
#include "report/description.h"

static struct outputs outputs;

static void abandon_and_die(int number)
{
    outputs_abandon(&outputs);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                  SIGXCPU, SIGXFSZ, SIGUSR1, SIGUSR2, SIGALRM,
                                  SIGABRT, SIGSEGV, SIGBUS,  SIGILL,  SIGFPE};
    const struct sigaction action = {.sa_handler = abandon_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}

/* Or else a file of ours would get that descriptor, and with it messages or records. Each is opened
 * the wrong way round, so that it still cannot be used. */
static void fill_closed_descriptors(void)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0)
            open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void print_overview(FILE *out)
{
    fputs("Usage: bamsift COMMAND [options]\nQC and filtering of BAM, SAM, CRAM and FASTQ, on the "
          "CPU or a GPU.\n\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("  version   Show the version, features and devices\n\nSee 'bamsift COMMAND --help' and "
          "'man bamsift' for "
          "more.\n",
          out);
}

static void print_stages(const struct command *command, const struct outcome *outcome,
                         double seconds)
{
    fprintf(stderr, "bamsift %s: ran on %s: %s\n", command->name, outcome->device,
            outcome->why.message);
    for (int i = 0; i < outcome->n_stages; i++)
        fprintf(stderr, "  %-16s%s %9.3f s\n", outcome->stages[i].name,
                outcome->stages[i].on_gpu ? "GPU" : "CPU", outcome->stages[i].seconds);
    fprintf(stderr, "  %-19s %9.3f s (stages overlap)\n", "elapsed", seconds);
}

static void print_verdicts(const struct command *command, const struct verdict_counts *counts)
{
    int commonest = KEPT + 1;
    for (int i = commonest; i < N_VERDICTS; i++)
        commonest = counts->of[i] > counts->of[commonest] ? i : commonest;
    fprintf(stderr, "bamsift %s: read %" PRIu64 " records, kept %" PRIu64, command->name,
            records_judged(counts), counts->of[KEPT]);
    if (counts->unchecked)
        fprintf(stderr, " (%" PRIu64 " that a rule could not check)", counts->unchecked);
    if (counts->of[commonest])
        fprintf(stderr, "; commonest reason to drop: %s (%" PRIu64 ")", verdict_names[commonest],
                counts->of[commonest]);
    fputc('\n', stderr);
}

/* Returns the exit status. */
static int print_findings(const struct command *command, const struct request *request,
                          const struct outcome *outcome)
{
    int status = EXIT_SUCCESS;
    for (int side = 0; side < N_SIDES && !request->quiet; side++)
        if (outcome->depth_left_out[side])
            fprintf(stderr,
                    "bamsift %s: the %s is not sorted by coordinate, so its reports leave out "
                    "depth and coverage\n",
                    command->name, side == SIDE_INPUT ? "input" : "output");
    if (outcome->verdicts.corrected && !request->quiet && !command->reports_verdicts)
        fprintf(stderr, "bamsift %s: corrected NM or MD in %" PRIu64 " records\n", command->name,
                outcome->verdicts.corrected);
    if (outcome->n_unscreened)
        fprintf(stderr,
                "bamsift %s: %" PRIu64
                " reads could not be screened, being too short for --max-edits\n",
                command->name, outcome->n_unscreened);
    for (const struct gate *gate = request->gates.gate;
         gate < request->gates.gate + request->gates.count; gate++) {
        if (gate->passed)
            continue;
        fprintf(stderr, "bamsift %s: gate %s%s%s failed: the value is %s\n", command->name,
                gate->name, gate->comparison, gate->limit_text, gate->value);
        status = request->gate_status;
    }
    return status;
}

static int run_command(const struct command *command, int argc, char **argv)
{
    static struct outcome outcome;
    struct request request;
    struct error error;
    double start = system_seconds();
    int status = EXIT_SUCCESS;
    htslib_prepare();
    watch_json_memory();
    /* CUDA's other connections to the GPU would add 85 ms to its start. No thread runs yet. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    catch_signals();
    if (read_request(command, argc, argv, &request, &error)) {
        fprintf(stderr, "bamsift %s: %s (see 'bamsift %s --help')\n", command->name,
                flatten(error.message), command->name);
        status = EXIT_USAGE;
    } else if (request.help) {
        print_help(stdout, command);
    } else if (run_request(command, &request, &outputs, &outcome, &error)) {
        outputs_abandon(&outputs);
        erase_progress_line();
        fprintf(stderr, "bamsift %s: %s\n", command->name, flatten(error.message));
        status = EXIT_FAILURE;
    } else {
        if (request.verbose)
            print_stages(command, &outcome, system_seconds() - start);
        status = print_findings(command, &request, &outcome);
        if (command->reports_verdicts && !request.quiet)
            print_verdicts(command, &outcome.verdicts);
    }
    outputs_free(&outputs);
    free_request(&request);
    return status;
}

static void refuse_command(const char *word)
{
    struct guess guess = {word, strlen(word)};
    for (size_t i = 0; commands[i]; i++)
        consider_name(&guess, commands[i]->name);
    consider_name(&guess, "version");
    fprintf(stderr, "bamsift: unknown command %s", word);
    if (guess.best)
        fprintf(stderr, "; did you mean %s?", guess.best);
    fputs(" (see 'bamsift --help')\n", stderr);
}

static int dispatch(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    const struct command *command = find_command(word);
    if (command)
        return run_command(command, argc, argv);
    if (strcmp(word, "version") == 0 || strcmp(word, "--version") == 0) {
        print_version();
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (*word)
        refuse_command(flatten(argv[1]));
    else
        print_overview(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    fill_closed_descriptors();
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "bamsift: standard output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}
