#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for sched_getaffinity */
#endif
#include "options.h"

#include "genome.h"

#include <err.h>
#include <getopt.h>
#include <htslib/hts.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, DEFAULT_DEPTH = 30, DEFAULT_CONTIGS = 4, MAX_CONTIG_LENGTH = 2000000000 };

static const int64_t max_count = INT64_C(1) << 40;

static const char usage[] =
    "Usage: bamsift-simulate [options] --reference OUT.fa -o OUT.bam\n"
    "Writes a random reference, its index, and reads aligned to it.\n"
    "\n"
    "  --profile NAME  2x150 bp: binned or full (by quality range), rna or unaligned;\n"
    "                  long reads: long (Nanopore) or hifi [binned]\n"
    "  --reads N       primary records, rounded up to whole pairs [1M]\n"
    "  --genome BASES  size of the reference [enough for 30x]\n"
    "  --contigs N     number of contigs [4]\n"
    "  --seed N        the output depends on this, never on the threads [1]\n"
    "  --sorted        the same records in coordinate order\n"
    "  --span-blocks   fill every block, cutting records as Picard does\n"
    "  --level N       compression level, 0 to 9 as in samtools [6]\n"
    "  --threads N     [every available CPU]\n"
    "\n"
    "Counts take the suffixes k, M and G.\n";

static int64_t parse_count(const char *option, int64_t low, int64_t high)
{
    char *end;
    int64_t count = hts_parse_decimal(optarg, &end, 0);
    if (end == optarg || *end || count < low || count > high)
        errx(EXIT_USAGE, "%s takes a number from %" PRId64 " to %" PRId64 ", not '%s'", option, low,
             high, optarg);
    return count;
}

static int available_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

static void settle_sizes(struct options *options, int64_t n_reads)
{
    /* The shortest contig has over half the mean length, and the longest under twice. */
    int64_t smallest = (int64_t)options->n_contigs * 2 * MIN_CONTIG_LENGTH;
    int64_t largest = (int64_t)options->n_contigs * (MAX_CONTIG_LENGTH / 2);

    options->n_fragments = options->profile->paired ? (n_reads + 1) / 2 : n_reads;
    if (!options->genome_size) {
        int64_t size = n_reads * options->profile->mean_length / DEFAULT_DEPTH;
        options->genome_size = size > smallest ? size : smallest;
    }
    if (options->genome_size < smallest)
        errx(EXIT_USAGE, "%d contigs need a --genome of at least %" PRId64, options->n_contigs,
             smallest);
    if (options->genome_size > largest)
        errx(EXIT_USAGE, "a genome of %" PRId64 " bases needs more --contigs",
             options->genome_size);
}

struct options parse_options(int argc, char **argv)
{
    static const struct option names[] = {
        {"profile", required_argument, NULL, 'p'},
        {"reads", required_argument, NULL, 'n'},
        {"genome", required_argument, NULL, 'g'},
        {"contigs", required_argument, NULL, 'c'},
        {"seed", required_argument, NULL, 's'},
        {"sorted", no_argument, NULL, 'S'},
        {"span-blocks", no_argument, NULL, 'B'},
        {"level", required_argument, NULL, 'l'},
        {"threads", required_argument, NULL, 't'},
        {"reference", required_argument, NULL, 'r'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    struct options options = {
        .profile = find_profile("binned"),
        .seed = 1,
        .n_contigs = DEFAULT_CONTIGS,
        .level = 6,
        .n_threads = available_cpus(),
    };
    int64_t n_reads = 1000000;

    for (int option; (option = getopt_long(argc, argv, "o:h", names, NULL)) != -1;) {
        switch (option) {
        case 'p':
            if (!(options.profile = find_profile(optarg)))
                errx(EXIT_USAGE, "there is no profile '%s'; see --help", optarg);
            break;
        case 'n':
            n_reads = parse_count("--reads", 1, max_count);
            break;
        case 'g':
            options.genome_size = parse_count("--genome", 1, max_count);
            break;
        case 'c':
            options.n_contigs = (int)parse_count("--contigs", 1, 10000000);
            break;
        case 's':
            options.seed = (uint64_t)parse_count("--seed", 0, INT64_MAX);
            break;
        case 'S':
            options.sorted = true;
            break;
        case 'B':
            options.span_blocks = true;
            break;
        case 'l':
            options.level = (int)parse_count("--level", 0, 9);
            break;
        case 't':
            options.n_threads = (int)parse_count("--threads", 1, 1024);
            break;
        case 'r':
            options.reference_path = optarg;
            break;
        case 'o':
            options.output_path = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_USAGE);
        }
    }
    if (optind < argc || !options.reference_path || !options.output_path) {
        fputs(usage, stderr);
        exit(EXIT_USAGE);
    }
    settle_sizes(&options, n_reads);
    return options;
}
