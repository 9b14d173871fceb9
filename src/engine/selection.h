/* The rules that name files or need the header, and where the rejected records go. */
#ifndef BAMSIFT_ENGINE_SELECTION_H
#define BAMSIFT_ENGINE_SELECTION_H

#include "io/name_list.h"
#include "io/sink.h"

struct selection {
    const char *regions, *excluded_regions; /* BED files */
    const char *library, *expression;
    struct name_sources names, read_groups, tag_values, tags;
    bool hints; /* refuse what looks like another command's option */
    struct sink_options rejects;
    const char *count, *json_counts; /* where to write the number kept, or all three numbers */
};

#endif
