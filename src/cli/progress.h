/* The line on a terminal that shows how far a run has come. */
#ifndef BAMSIFT_CLI_PROGRESS_H
#define BAMSIFT_CLI_PROGRESS_H

#include "cli/options.h"

/* NULL where the line would reach a log, or run into other output. */
progress_watcher *progress_line(const struct request *request);
void erase_progress_line(void);

#endif
