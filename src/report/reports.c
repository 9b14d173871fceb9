#include "report/reports.h"

#include "report/contig_tables.h"
#include "report/multiqc.h"
#include "report/page.h"
#include "report/region_depth.h"
#include "report/stats.h"

enum { FOR_METRICS = COUNT_CONTIGS | COUNT_COVERAGE | COUNT_STATS | COUNT_METRICS };

static int write_flag_counts(FILE *out, const struct findings *findings, struct error *error)
{
    (void)error;
    write_flagstat(out, findings->census->work.classes, findings->style->flagstat);
    return 0;
}

const struct report_kind report_kinds[N_REPORTS] = {
    [REPORT_FLAGSTAT] = {".flagstat", COUNT_FLAGS, write_flag_counts},
    [REPORT_STATS] = {".stats", COUNT_STATS, write_stats},
    [REPORT_IDXSTATS] = {".idxstats", COUNT_CONTIGS, write_idxstats},
    [REPORT_COVERAGE] = {".coverage.tsv", COUNT_COVERAGE, write_coverage},
    [REPORT_SUMMARY] = {".summary.tsv", FOR_METRICS, write_summary},
    [REPORT_JSON] = {".json", FOR_METRICS, write_json},
    [REPORT_GATES] = {".gates.tsv", 0, write_gates, WITH_GATES},
    [REPORT_DEPTH] = {".depth.tsv", FOR_METRICS, write_region_depth, WITH_REGIONS},
    [REPORT_PAGE] = {".html", FOR_METRICS, write_page},
    [REPORT_MULTIQC_METRICS] = {".metrics_mqc.json", FOR_METRICS, write_multiqc_metrics},
    [REPORT_MULTIQC_QUALITY] = {".quality_mqc.json", FOR_METRICS, write_multiqc_quality},
    [REPORT_MULTIQC_REJECTS] = {".rejects_mqc.json", FOR_METRICS, write_multiqc_rejects,
                                WITH_VERDICTS},
};

struct report_plan default_report_plan(void)
{
    return (struct report_plan){
        .counting = {.stats = {.largest_insert = 8000, .length = -1},
                     .coverage = {.rejected_flags =
                                      BAM_FUNMAP | BAM_FSECONDARY | BAM_FQCFAIL | BAM_FDUP,
                                  .min_depth = 1},
                     .depth_bins = {1, 1, 1000},
                     .gc_bin = 20000},
        .style.main_inserts = 0.99};
}

uint32_t counts_wanted(const struct report_plan *plan, enum side side)
{
    uint32_t counts = 0;
    for (int i = 0; i < N_REPORTS; i++)
        counts |= plan->paths[side][i] ? report_kinds[i].counts : 0;
    for (int i = 0; i < plan->gates->count; i++)
        counts |= plan->gates->gate[i].side == side ? FOR_METRICS : 0;
    return counts | (counts == COUNT_STATS ? COUNT_LONG_CYCLES : 0);
}
