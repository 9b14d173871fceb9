/* htslib's filter expressions, evaluated on every thread. */
#ifndef BAMSIFT_IO_EXPRESSION_H
#define BAMSIFT_IO_EXPRESSION_H

#include "base/team.h"
#include "stage/work.h"

/* Tries the expression on an empty record, since htslib parses only as it evaluates. */
CHECKED int check_expression(const char *text, struct error *error);
/* Whether only one thread at a time may evaluate it. */
bool expression_takes_turns(const char *text);

struct expression;

/* NULL for want of memory. */
struct expression *expression_new(const char *text, const sam_hdr_t *header, struct team *team);
void expression_free(struct expression *expression);

/* Sets holds[i] for each record. One that `verdicts` has rejected is passed, unless that is NULL.
 * All are in host memory. Any number of threads at a time. */
CHECKED int expression_judge(struct expression *expression, const struct batch *batch,
                             const uint8_t *verdicts, uint8_t *holds, struct error *error);

#endif
