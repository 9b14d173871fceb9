/* What all threads share. Nothing in it changes once they have started. */
#ifndef SIMULATE_SIMULATION_H
#define SIMULATE_SIMULATION_H

#include "genome.h"
#include "options.h"
#include "qualities.h"

struct simulation {
    struct options options;
    struct genome genome;
    struct quality_model qualities;
};

#endif
