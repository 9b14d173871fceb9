/* What the machine, its affinity mask and its cgroup give this process. */
#ifndef BAMSIFT_BASE_SYSTEM_H
#define BAMSIFT_BASE_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

int system_cpus(void);
uint64_t system_memory(void);
double system_seconds(void);

/* If this is a pipe, lets the programs at its ends run further ahead of each other. */
void widen_pipe(int descriptor);

/* Zeroed memory that is backed only once touched, by huge pages if it is large. NULL on failure. */
void *pages_allocate(size_t size);
void pages_touch(void *pages, size_t size);
void pages_release(void *pages, size_t size);

/* Has malloc keep large freed blocks for reuse, at the price of a higher peak. */
void keep_freed_memory(void);

#endif
