/* Command lines, parsed from tables that also give the help. */
#ifndef BAMSIFT_CLI_OPTIONS_H
#define BAMSIFT_CLI_OPTIONS_H

#include "engine/plan.h"

/* All that a command line says. */
struct request {
    struct plan plan;
    const char *qc_prefixes[N_SIDES], *report_path;
    struct gate_request {
        const char *texts[MOST_GATES];
        int count;
    } gate_request;
    struct gates gates;
    int gate_status;
    bool index_named; /* after the input, by -X */
    char *command_line, *output_path, *rejects_path, *region;
    uint64_t thread_memory;
    int threads_asked; /* extra ones, by -@ */
    const char *temp_prefix;
    char *temp_folder;
    bool several_runs;
    char **later_inputs; /* each for a run of its own, up to a NULL */
    bool with_header, counts, no_pg, uncompressed, quiet, verbose, help;
};

/* Stores an option's value in `field`. The error says what is wrong with the value. */
typedef int value_parser(const char *text, void *field, struct error *error);

struct setting {
    char letter;         /* or 0 */
    const char *name;    /* or NULL; other spellings follow after | */
    const char *value;   /* what the help calls it, or NULL if it takes none */
    value_parser *parse; /* NULL for an option that is refused, with `help` as the reason */
    size_t offset;       /* of its field in struct request */
    const char *help;    /* NULL to leave it out of the help */
    enum verdict rule;   /* that it turns on, if any */
};

#define FIELD(member) offsetof(struct request, member)

struct command {
    const char *name, *arguments, *summary;
    const struct setting *const *tables; /* each ends with an empty setting; the list with NULL */
    /* Completes the plan, given the arguments that are not options. */
    int (*finish)(struct request *request, int argc, char **argv, struct error *error);
    bool reports_verdicts;
    plan_runner *run; /* NULL for run_plan */
};

extern const struct command filter_command, qc_command, flagstat_command, view_command,
    calmd_command;
extern const struct command sort_command, index_command;
extern const struct command stats_command, idxstats_command, coverage_command, gather_command;
extern const struct command rescore_command, snake_command, align_command, mutant_command;

/* argv[0] is the command's name. */
CHECKED int parse_command_line(const struct command *command, int argc, char **argv,
                               struct request *request, struct error *error);
void print_help(FILE *out, const struct command *command);

#endif
