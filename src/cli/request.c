#include "cli/request.h"

#include <ctype.h>

#include "base/system.h"
#include "cli/progress.h"
#include "cli/rules.h"

const struct command *const commands[] = {
    &filter_command, &qc_command,       &view_command,     &calmd_command,
    &stats_command,  &flagstat_command, &idxstats_command, &coverage_command,
    &gather_command, &sort_command,     &index_command,    &rescore_command,
    &snake_command,  &align_command,    &mutant_command,   NULL,
};

const struct command *find_command(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

char *flatten(char *text)
{
    for (char *at = text; at && *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return text;
}

int read_request(const struct command *command, int argc, char **argv, struct request *request,
                 struct error *error)
{
    const char *device = getenv("BAMSIFT_DEVICE");
    struct error cause;
    *request =
        (struct request){.plan = {.output.level = -1,
                                  .recipe = {.counting.sources = UINT32_MAX,
                                             .scoring = {1, 4, 6, 1, 100},
                                             .flank = 16},
                                  .reports = default_report_plan(),
                                  .index = {.format = INDEX_BAI_IF_IT_FITS, .shift = INDEX_SHIFT},
                                  .threads = system_cpus()},
                         .gate_status = EXIT_GATE,
                         .command_line = flatten(stringify_argv(argc, argv))};
    request->plan.reports.gates = &request->gates;
    if (!request->command_line)
        return fail_memory(error);
    if (device && *device && parse_device(device, &request->plan, &cause))
        return fail(error, "BAMSIFT_DEVICE=%s: %s", device, cause.message);
    return parse_command_line(command, argc - 1, argv + 1, request, error);
}

void free_request(struct request *request)
{
    for (int side = 0; side < N_SIDES; side++)
        for (int i = 0; i < N_REPORTS; i++)
            free(request->plan.reports.paths[side][i]);
    gates_free(&request->gates);
    free_selection(request);
    hts_opt_free(request->plan.input.format.specific);
    hts_opt_free(request->plan.output.format.specific);
    free(request->temp_folder);
    free(request->command_line);
    free(request->output_path);
}

int run_request(const struct command *command, struct request *request, struct outputs *outputs,
                struct outcome *outcome, struct error *error)
{
    plan_runner *run = command->run ? command->run : run_plan;
    request->plan.watcher = progress_line(request);
    for (char **later = request->later_inputs;; request->plan.input.path = *later++) {
        if (run(&request->plan, outputs, outcome, error) || outputs_commit(outputs, error))
            return -1;
        if (!later || !*later)
            return 0;
        outputs_free(outputs);
    }
}
