/* The CPU back end. */
#ifndef BAMSIFT_CPU_CPU_H
#define BAMSIFT_CPU_CPU_H

#include "stage/backend.h"

enum cpu_level { CPU_BASELINE, CPU_AVX2, CPU_AVX512 };

/* The widest that this processor runs. */
enum cpu_level cpu_best_level(void);
const struct backend *cpu_backend(enum cpu_level level);

#endif
