/* bamsift-simulate: a random reference and reads aligned to it, for benchmarks and the demo. */
#include "simulation.h"
#include "writer.h"

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct simulation simulation = {
        .options = options,
        .genome = make_genome(options.seed, options.genome_size, options.n_contigs),
        .qualities = make_quality_model(options.profile),
    };
    write_reference(&simulation.genome, options.reference_path);
    write_bam(&simulation);
    free_genome(&simulation.genome);
    return 0;
}
