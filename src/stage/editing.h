/* The changes that a command makes to records, apart from the tags of its own. */
#ifndef BAMSIFT_STAGE_EDITING_H
#define BAMSIFT_STAGE_EDITING_H

#include "base/portable.h"

/* What becomes of a record that fails a rule. */
enum fate { FATE_DROP, FATE_SET_ASIDE, FATE_MARK, FATE_UNMAP };

struct edits {
    uint32_t added_flags, removed_flags;
    bool removes_tags, keeps_listed_tags; /* otherwise it removes those listed */
    bool calmd, use_equals;
    enum fate fate;
    bool gives_reasons;
};

#endif
