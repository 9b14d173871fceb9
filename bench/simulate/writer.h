#ifndef SIMULATE_WRITER_H
#define SIMULATE_WRITER_H

#include "simulation.h"

/* Writes the whole BAM file: every thread makes and compresses chunks, which go out in order. */
void write_bam(const struct simulation *simulation);

#endif
