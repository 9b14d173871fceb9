/* The sections of stats with a row for each cycle. */
#include <inttypes.h>

#include "base/digits.h"
#include "report/stats_sections.h"

enum { LONGEST_COUNT = 21 };

uint64_t row_total(const struct stats_tally *tally, uint32_t row)
{
    uint64_t total = 0;
    for (int cycle = 0; cycle < CYCLE_COLUMNS; cycle++)
        total += tally->cycles[row][cycle];
    return total;
}

static uint64_t cycles_shown(const struct stats_report *report, uint64_t wanted)
{
    return report->census->long_cycles ? wanted : MIN_OF(wanted, (uint64_t)DENSE_CYCLES);
}

/* Long reads make tens of millions of these, too many for printf. Each goes before `text`. */
static char *prepend_count(char *text, uint64_t count)
{
    text = prepend_digits(text, count);
    *--text = '\t';
    return text;
}

static void write_counts(FILE *out, const char *name, uint64_t cycle, const uint64_t *counts,
                         uint32_t n_counts)
{
    char line[(N_QUALITIES + 2) * LONGEST_COUNT], *end = line + sizeof line, *text = end;
    *--text = '\n';
    while (n_counts--)
        text = prepend_count(text, counts[n_counts]);
    text = prepend_count(text, cycle);
    fputs(name, out);
    fwrite(text, 1, (size_t)(end - text), out);
}

static void write_quality_table(const struct stats_report *report, const char *name,
                                uint32_t first_row, uint64_t n_cycles)
{
    uint32_t n_columns = MIN_OF(report->highest_quality + 2, (uint32_t)N_QUALITIES);
    uint64_t counts[N_QUALITIES];
    bool used[N_QUALITIES];
    for (uint32_t i = 0; i < n_columns; i++)
        used[i] = row_total(report->tally, first_row + i) > 0;
    for (uint64_t cycle = 0; cycle < cycles_shown(report, n_cycles); cycle++) {
        for (uint32_t i = 0; i < n_columns; i++)
            counts[i] = used[i] ? census_at_cycle(report->census, first_row + i, cycle) : 0;
        write_counts(report->out, name, cycle + 1, counts, n_columns);
    }
}

void write_quality_cycles(const struct stats_report *report)
{
    begin_section(report, "FFQ", "cycle; bases of first fragments with each quality, from 0");
    write_quality_table(report, "FFQ", quality_row(FIRST_FRAGMENT, 0),
                        report->census->longest[FIRST_FRAGMENT]);
    begin_section(report, "LFQ", "cycle; bases of last fragments with each quality, from 0");
    write_quality_table(report, "LFQ", quality_row(LAST_FRAGMENT, 0),
                        report->census->longest[LAST_FRAGMENT]);
    if (!report->census->work.stats_rules.mismatches)
        return;
    begin_section(report, "MPC", "cycle; Ns; mismatches with each quality, from 0");
    write_quality_table(report, "MPC", ROW_MISMATCHES, report->longest + 1);
}

/* Percentages of the A, C, G and T, if there are any. */
static void write_shares(FILE *out, const char *name, uint64_t cycle, const uint64_t *letters,
                         int n_letters)
{
    uint64_t definite =
        letters[LETTER_A] + letters[LETTER_C] + letters[LETTER_G] + letters[LETTER_T];
    if (definite == 0)
        return;
    fprintf(out, "%s\t%" PRIu64, name, cycle);
    for (int i = 0; i < n_letters; i++)
        if (letters[i])
            fprintf(out, "\t%.2f", 100.0 * (double)letters[i] / (double)definite);
        else
            fputs("\t0.00", out);
    fputc('\n', out);
}

static void write_letter_table(const struct stats_report *report, const char *name, uint32_t first,
                               uint32_t last, bool as_sequenced)
{
    int n_letters = as_sequenced ? LETTER_N : N_LETTERS;
    begin_section(report, name,
                  as_sequenced ? "cycle; percent of A, C, G and T, as sequenced"
                               : "cycle; percent of A, C, G, T, N and other letters, as stored");
    for (uint64_t cycle = 0; cycle < cycles_shown(report, report->longest); cycle++) {
        uint64_t letters[N_LETTERS] = {0};
        for (uint32_t fragment = first; fragment <= last; fragment++)
            for (int i = 0; i < n_letters; i++)
                letters[i] +=
                    census_at_cycle(report->census, letter_row(fragment, false, i), cycle) +
                    census_at_cycle(report->census,
                                    letter_row(fragment, true, as_sequenced ? LETTER_T - i : i),
                                    cycle);
        write_shares(report->out, name, cycle + 1, letters, n_letters);
    }
}

static void write_letter_totals(const struct stats_report *report, const char *name,
                                uint32_t fragment)
{
    begin_section(report, name, "counts of A, C, G, T and N");
    fputs(name, report->out);
    for (uint32_t i = 0; i <= LETTER_N; i++)
        fprintf(report->out, "\t%" PRIu64,
                row_total(report->tally, letter_row(fragment, false, i)) +
                    row_total(report->tally, letter_row(fragment, true, i)));
    fputc('\n', report->out);
}

void write_letter_cycles(const struct stats_report *report)
{
    write_letter_table(report, "GCC", FIRST_FRAGMENT, LAST_FRAGMENT, false);
    write_letter_table(report, "GCT", FIRST_FRAGMENT, LAST_FRAGMENT, true);
    write_letter_table(report, "FBC", FIRST_FRAGMENT, FIRST_FRAGMENT, false);
    write_letter_totals(report, "FTC", FIRST_FRAGMENT);
    write_letter_table(report, "LBC", LAST_FRAGMENT, LAST_FRAGMENT, false);
    write_letter_totals(report, "LTC", LAST_FRAGMENT);
}

/* Cycles are numbered afresh after the separator, in a section that ends in 2. */
static void write_barcode_table(const struct stats_report *report, int kind, bool qualities)
{
    static const char *const names[N_BARCODE_TAGS][2] = {
        {"BCC", "QTQ"}, {"CRC", "CYQ"}, {"OXC", "BZQ"}, {"RXC", "QXQ"}};
    const struct barcode_shape shape = report->census->work.barcode_shapes[kind];
    const uint64_t *table = report->census->work.barcodes[kind];
    uint32_t n_qualities = 0;
    for (uint32_t i = 0; i < shape.length * BARCODE_COLUMNS; i++)
        if (table[i] && i % BARCODE_COLUMNS > LETTER_N)
            n_qualities = MAX_OF(n_qualities, i % BARCODE_COLUMNS - LETTER_N);
    begin_section(report, names[kind][qualities],
                  qualities ? "cycle of the barcode; bases with each quality, from 0"
                            : "cycle of the barcode; percent of A, C, G, T and N");
    for (int32_t i = 0; i < (int32_t)shape.length; i++, table += BARCODE_COLUMNS) {
        bool second = shape.separator >= 0 && i > shape.separator;
        uint64_t cycle = (uint64_t)(second ? i - shape.separator : i + 1);
        char name[8];
        snprintf(name, sizeof name, "%s%d", names[kind][qualities], 1 + second);
        if (i != shape.separator && qualities)
            write_counts(report->out, name, cycle, table + LETTER_N + 1, n_qualities);
        else if (i != shape.separator)
            write_shares(report->out, name, cycle, table, LETTER_N + 1);
    }
}

void write_barcodes(const struct stats_report *report)
{
    for (int kind = 0; kind < N_BARCODE_TAGS; kind++) {
        if (!report->census->work.barcodes[kind])
            continue;
        write_barcode_table(report, kind, false);
        write_barcode_table(report, kind, true);
    }
}

void write_indel_cycles(const struct stats_report *report)
{
    begin_section(report, "IC",
                  "cycle; insertions in first and in last fragments; deletions in first and in "
                  "last fragments");
    for (uint64_t cycle = 0; cycle < cycles_shown(report, report->longest); cycle++) {
        uint64_t counts[4], any = 0;
        for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
            uint32_t fragment = i % 2, row = (i < 2 ? ROW_INSERTIONS : ROW_DELETIONS) + fragment;
            any |= counts[i] = census_at_cycle(report->census, row, cycle);
        }
        if (any)
            write_counts(report->out, "IC", cycle + 1, counts, COUNT_OF(counts));
    }
}
