/* Gates: limits on metrics, which decide the exit status. */
#ifndef BAMSIFT_REPORT_GATES_H
#define BAMSIFT_REPORT_GATES_H

#include "report/description.h"

/* The records that reports describe: those read, or those written. */
enum side { SIDE_INPUT, SIDE_OUTPUT, N_SIDES };

enum { MOST_GATES = 256 };
enum { ALLOWS_LESS = 1, ALLOWS_EQUAL = 2, ALLOWS_MORE = 4 };

struct gate {
    enum side side;
    char *name;         /* as it was given, with any side */
    const char *metric; /* within `name` */
    const char *comparison, *limit_text;
    int allows;
    double limit;
    /* The verdict. */
    char value[32];
    bool passed;
};

struct gates {
    struct gate gate[MOST_GATES];
    int count;
};

/* What a command's gates can be about. */
enum gated {
    GATED_INPUT,
    GATED_BOTH_SIDES, /* so that a metric begins with input. or output. */
    GATED_SHARDS,     /* which may be of either */
};

/* There must be room. `text` outlives the gates. */
CHECKED int add_gate(struct gates *gates, const char *text, enum gated gated, struct error *error);
void gates_free(struct gates *gates);

void judge_gates(struct gates *gates, enum side side, const json_t *description);
report_writer write_gates;

#endif
