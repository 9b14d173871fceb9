/* Opening inputs as streams.
 *
 * A program that writes to two pipes waits on one while the other is being read. So two pipes are
 * read through a relay: a thread that takes from whichever has bytes, and passes them on. */
#ifndef BAMSIFT_BASE_STREAMS_H
#define BAMSIFT_BASE_STREAMS_H

#include <htslib/hfile.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/error.h"

/* "-" is standard input. False for a URL, or if there is no such file. */
bool stat_input(const char *path, struct stat *facts);

struct relay;

/* Gives NULL unless these are two pipes. `second` may be NULL. The paths must outlive the relay.
 * Call relay_stop whatever this returns. */
CHECKED int relay_start(const char *first, const char *second, struct relay **relay,
                        struct error *error);
void relay_stop(struct relay *relay);

/* "-" is standard input, and `relay` may be NULL. Returns NULL and sets errno on failure. */
hFILE *open_stream(const struct relay *relay, const char *path);

#endif
