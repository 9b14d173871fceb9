#include "report/flagstat.h"

#include <inttypes.h>

enum { NO_SHARE = -1, TOTAL = 0, PRIMARY = 1, PAIRED = 8 };
enum {
    PAIR_UNMAPPED = NOT_PRIMARY | BAM_FUNMAP | BAM_FMUNMAP,
    SPLIT = BAM_FPAIRED | CLASS_MATE_ELSEWHERE
};

static const struct line {
    const char *label;
    uint32_t set, clear;
    int share_of;                       /* the line that its percentage is of */
    const char *tsv_label, *json_label; /* where they differ */
} lines[] = {
    [TOTAL] = {"in total (QC-passed reads + QC-failed reads)", 0, 0, NO_SHARE,
               "total (QC-passed reads + QC-failed reads)", "total"},
    [PRIMARY] = {"primary", 0, NOT_PRIMARY, NO_SHARE, NULL, NULL},
    {"secondary", BAM_FSECONDARY, 0, NO_SHARE, NULL, NULL},
    {"supplementary", BAM_FSUPPLEMENTARY, BAM_FSECONDARY, NO_SHARE, NULL, NULL},
    {"duplicates", BAM_FDUP, 0, NO_SHARE, NULL, NULL},
    {"primary duplicates", BAM_FDUP, NOT_PRIMARY, NO_SHARE, NULL, NULL},
    {"mapped", 0, BAM_FUNMAP, TOTAL, NULL, NULL},
    {"primary mapped", 0, NOT_PRIMARY | BAM_FUNMAP, PRIMARY, NULL, NULL},
    [PAIRED] = {"paired in sequencing", BAM_FPAIRED, NOT_PRIMARY, NO_SHARE, NULL, NULL},
    {"read1", BAM_FPAIRED | BAM_FREAD1, NOT_PRIMARY, NO_SHARE, NULL, NULL},
    {"read2", BAM_FPAIRED | BAM_FREAD2, NOT_PRIMARY, NO_SHARE, NULL, NULL},
    {"properly paired", BAM_FPAIRED | BAM_FPROPER_PAIR, NOT_PRIMARY | BAM_FUNMAP, PAIRED, NULL,
     NULL},
    {"with itself and mate mapped", BAM_FPAIRED, PAIR_UNMAPPED, NO_SHARE, NULL, NULL},
    {"singletons", BAM_FPAIRED | BAM_FMUNMAP, NOT_PRIMARY | BAM_FUNMAP, PAIRED, NULL, NULL},
    {"with mate mapped to a different chr", SPLIT, PAIR_UNMAPPED, NO_SHARE, NULL, NULL},
    {"with mate mapped to a different chr (mapQ>=5)", SPLIT | CLASS_MAPQ, PAIR_UNMAPPED, NO_SHARE,
     NULL, "with mate mapped to a different chr (mapQ >= 5)"},
};

enum { N_LINES = COUNT_OF(lines) };

/* For the records that passed QC, or for those that failed. */
struct column {
    uint64_t counts[N_LINES];
    char shares[N_LINES][16];
};

uint64_t count_class(const uint64_t classes[N_CLASSES], uint32_t set, uint32_t clear)
{
    uint32_t open = (N_CLASSES - 1) & ~set & ~clear, others = 0;
    uint64_t count = 0;
    do {
        count += classes[set | others];
        others = (others - open) & open;
    } while (others);
    return count;
}

static void fill_column(struct column *column, const uint64_t classes[N_CLASSES], bool failed,
                        bool json)
{
    for (int i = 0; i < N_LINES; i++) {
        const struct line *line = &lines[i];
        column->counts[i] = count_class(classes, line->set | (failed ? BAM_FQCFAIL : 0),
                                        line->clear | (failed ? 0 : BAM_FQCFAIL));
        uint64_t whole = line->share_of == NO_SHARE ? 0 : column->counts[line->share_of];
        /* samtools divides in single precision. */
        if (whole)
            snprintf(column->shares[i], sizeof column->shares[i], json ? "%.2f" : "%.2f%%",
                     (float)column->counts[i] / (float)whole * 100.0);
        else
            snprintf(column->shares[i], sizeof column->shares[i], json ? "null" : "N/A");
    }
}

static void write_json_column(FILE *out, const char *title, const struct column *column)
{
    fprintf(out, " \"%s\": { \n", title);
    for (int i = 0; i < N_LINES; i++) {
        const char *label = lines[i].json_label ? lines[i].json_label : lines[i].label;
        fprintf(out, "  \"%s\": %" PRIu64 "%s \n", label, column->counts[i],
                i + 1 < N_LINES ? "," : "");
        if (lines[i].share_of != NO_SHARE)
            fprintf(out, "  \"%s %%\": %s, \n", label, column->shares[i]);
    }
}

void write_flagstat(FILE *out, const uint64_t classes[N_CLASSES], enum flagstat_style style)
{
    struct column passed, failed;
    fill_column(&passed, classes, false, style == FLAGSTAT_JSON);
    fill_column(&failed, classes, true, style == FLAGSTAT_JSON);
    if (style == FLAGSTAT_JSON) {
        fputs("{\n", out);
        write_json_column(out, "QC-passed reads", &passed);
        fputs(" },\n", out);
        write_json_column(out, "QC-failed reads", &failed);
        fputs(" }\n}\n", out);
        return;
    }
    for (int i = 0; i < N_LINES; i++) {
        const struct line *line = &lines[i];
        bool tsv = style == FLAGSTAT_TSV;
        fprintf(out, tsv ? "%" PRIu64 "\t%" PRIu64 "\t%s" : "%" PRIu64 " + %" PRIu64 " %s",
                passed.counts[i], failed.counts[i],
                tsv && line->tsv_label ? line->tsv_label : line->label);
        if (line->share_of != NO_SHARE && tsv)
            fprintf(out, "\n%s\t%s\t%s %%", passed.shares[i], failed.shares[i], line->label);
        else if (line->share_of != NO_SHARE)
            fprintf(out, " (%s : %s)", passed.shares[i], failed.shares[i]);
        fputc('\n', out);
    }
}
