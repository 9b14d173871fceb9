/* A census described as one JSON object, which the summary, the gates and the JSON report are all
 * taken from. docs/reports.md gives its layout. */
#ifndef BAMSIFT_REPORT_DESCRIPTION_H
#define BAMSIFT_REPORT_DESCRIPTION_H

#include <jansson.h>

#include "report/findings.h"

enum { JSON_FORMAT_VERSION = 1 };

/* The census needs COUNT_METRICS. The caller releases the description, whatever this returns. */
CHECKED int describe_findings(const struct findings *findings, json_t **description,
                              struct error *error);

/* Whether any run could have it: 1 or 0, or -1 for want of memory. */
int metric_exists(const char *name, bool with_verdicts);

/* NULL if there is no such metric. */
const json_t *find_metric(const json_t *description, const char *name);
void format_metric(const json_t *value, char text[32]);

/* JSON holds only UTF-8. In any other text, bytes past ASCII become question marks. */
json_t *json_text(const char *text);
/* Call once, before Jansson is used. */
void watch_json_memory(void);
/* Fails if any of Jansson's calls has lacked memory. */
CHECKED int check_json_memory(struct error *error);

report_writer write_summary, write_json;

#endif
