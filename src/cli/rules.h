/* The options that select and edit records. */
#ifndef BAMSIFT_CLI_RULES_H
#define BAMSIFT_CLI_RULES_H

#include "cli/common.h"

#define RULE(member) FIELD(plan.recipe.rules.member)
#define EDIT(member) FIELD(plan.recipe.edits.member)

/* samtools view's, which filter also takes; then those that filter alone has. */
extern const struct setting view_rule_settings[], view_edit_settings[], view_format_settings[],
    own_rule_settings[];

/* Stores the file for the rejected records. */
value_parser parse_rejects_path; /* struct request */
CHECKED int choose_fate(struct request *request, enum fate fate, struct error *error);

/* Settles the outputs, as settle_output does, and what the options above left open. */
CHECKED int settle_selection(struct request *request, const char *usual, struct error *error);
void free_selection(struct request *request);

#endif
