/* The options that ask for reports and gates. */
#include "cli/common.h"

static int note_gate(const char *text, void *field, struct error *error)
{
    struct gate_request *gates = field;
    if (gates->count == MOST_GATES)
        return fail(error, "there are more than the limit of %d gates", MOST_GATES);
    gates->texts[gates->count++] = text;
    return 0;
}

static int parse_status(const char *text, void *field, struct error *error)
{
    int64_t status;
    if (parse_number(text, 0, 255, &status, error))
        return -1;
    *(int *)field = (int)status;
    return 0;
}

static int parse_window(const char *text, void *field, struct error *error)
{
    int64_t size;
    if (parse_number(text, 1, INT32_MAX, &size, error))
        return -1;
    *(uint32_t *)field = (uint32_t)size;
    return 0;
}

const struct setting depth_settings[] = {
    {0, "targets", "BED", set_text, FIELD(plan.reports.depth_targets),
     "report depth on each of these regions"},
    {0, "windows", "N", parse_window, FIELD(plan.reports.counting.window),
     "report depth in windows of N bases"},
    {0},
};

const struct setting qc_settings[] = {
    {0, "qc", "PREFIX", set_text, FIELD(qc_prefixes[SIDE_OUTPUT]),
     "write reports on the records written"},
    {0, "qc-input", "PREFIX", set_text, FIELD(qc_prefixes[SIDE_INPUT]),
     "write reports on the records read"},
    {0},
};

const struct setting gate_settings[] = {
    {0, "gate", "TEST", note_gate, FIELD(gate_request),
     "fail unless a metric is within a limit; repeatable"},
    {0, "gate-status", "N", parse_status, FIELD(gate_status),
     "the exit status if a gate fails [3]"},
    {0},
};

int replace_flags(const char *text, void *field, struct error *error)
{
    *(uint32_t *)field = 0;
    return parse_flags(text, field, error);
}

int request_report(struct request *request, enum report report, const char *path,
                   struct error *error)
{
    return (request->plan.reports.paths[SIDE_INPUT][report] = strdup(path)) ? 0
                                                                            : fail_memory(error);
}

int request_qc(struct request *request, struct error *error)
{
    struct report_plan *plan = &request->plan.reports;
    struct error cause;
    bool has_regions = plan->depth_targets || plan->counting.window;
    enum gated gated = plan->n_shard_paths         ? GATED_SHARDS
                       : request->plan.output.path ? GATED_BOTH_SIDES
                                                   : GATED_INPUT;
    plan->style.bundled = true;
    if (check_shard(&request->plan, error))
        return -1;
    if (plan->depth_targets && plan->counting.window)
        return fail(error, "give --targets or --windows, not both");
    if (has_regions && !request->qc_prefixes[SIDE_INPUT] && !request->qc_prefixes[SIDE_OUTPUT] &&
        request->gate_request.count == 0)
        return fail(error, "--targets and --windows are for the reports of --qc; to select records "
                           "by place, use -L");
    for (int i = 0; i < request->gate_request.count; i++)
        if (add_gate(plan->gates, request->gate_request.texts[i], gated, &cause))
            return fail(error, "--gate '%s': %s", request->gate_request.texts[i], cause.message);
    for (int side = 0; side < N_SIDES; side++) {
        plan->samples[side] =
            request->qc_prefixes[side] ? basename(request->qc_prefixes[side]) : NULL;
        for (int i = 0; i < N_REPORTS && request->qc_prefixes[side]; i++) {
            char *path;
            if (asprintf(&path, "%s%s", request->qc_prefixes[side], report_kinds[i].ending) < 0)
                return fail_memory(error);
            plan->paths[side][i] = path;
        }
    }
    return 0;
}
