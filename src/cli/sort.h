/* Sorting's options, which filter shares. */
#ifndef BAMSIFT_CLI_SORT_H
#define BAMSIFT_CLI_SORT_H

#include "cli/common.h"

extern const struct setting memory_settings[];

value_parser parse_order;    /* struct ordering */
value_parser parse_tag_name; /* uint32_t */

/* Follows settle_output. Checks the order against the index, fits the threads to the memory, and
 * chooses the folder for temporary files. */
CHECKED int settle_sort(struct request *request, struct error *error);

#endif
