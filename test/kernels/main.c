/* Checks every back end's kernels against plain definitions, or times them. */
#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/system.h"
#include "cpu/cpu.h"
#include "kernels.h"

enum { EXIT_USAGE = 2, FEWEST_THREADS = 3 };

static const char usage[] =
    "Usage: bamsift-kernels [options] [KERNEL...]\n"
    "Checks each kernel of each back end against its plain definition.\n"
    "\n"
    "  --device cpu|gpu  gpu adds the CUDA back end [cpu]\n"
    "  --module FILE     the CUDA module [beside this program]\n"
    "  --no-cpu          leave out the CPU back ends\n"
    "  --quick           small inputs, as for compute-sanitizer\n"
    "  --seed N          [1]\n"
    "  --time            time the kernels instead\n"
    "  --bam FILE        the blocks on which to time inflate, deflate and split\n"
    "\n"
    "Kernels: inflate deflate split prefix_sum sort snake confirm_edits score trace\n"
    "  sweep_matrices tally_slides letters mutant_blocks mutant_records\n";

#define KERNEL(name) #name, offsetof(struct backend, name), check_##name, time_##name

static const struct kernel {
    const char *name;
    size_t entry;
    trial_function *check, *time;
} kernels[] = {{KERNEL(inflate)},
               {KERNEL(deflate)},
               {KERNEL(split)},
               {KERNEL(prefix_sum)},
               {KERNEL(sort)},
               {KERNEL(snake)},
               {KERNEL(confirm_edits)},
               {KERNEL(score)},
               {KERNEL(trace)},
               {KERNEL(sweep_matrices)},
               {KERNEL(tally_slides)},
               {KERNEL(letters)},
               {"mutant_blocks", offsetof(struct backend, inflate), check_mutant_blocks},
               {"mutant_records", offsetof(struct backend, run), check_mutant_records}};

struct options {
    bool gpu, no_cpu, quick, time;
    const char *module, *bam;
    uint64_t seed;
    uint32_t chosen; /* a bit for each kernel */
};

static uint32_t kernel_bit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        if (strcmp(name, kernels[i].name) == 0)
            return 1U << i;
    errx(EXIT_USAGE, "there is no kernel named %s", name);
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"device", 1, NULL, 'd'}, {"module", 1, NULL, 'm'}, {"no-cpu", 0, NULL, 'n'},
        {"quick", 0, NULL, 'q'},  {"seed", 1, NULL, 's'},   {"time", 0, NULL, 't'},
        {"bam", 1, NULL, 'b'},    {"help", 0, NULL, 'h'},   {0}};
    struct options options = {.module = "$ORIGIN/" GPU_MODULE, .seed = 1};
    for (int code; (code = getopt_long(argc, argv, "", known, NULL)) >= 0;) {
        switch (code) {
        case 'd':
            options.gpu = strcmp(optarg, "gpu") == 0;
            if (!options.gpu && strcmp(optarg, "cpu") != 0)
                errx(EXIT_USAGE, "--device takes cpu or gpu");
            break;
        case 'm':
            options.module = optarg;
            break;
        case 'n':
            options.no_cpu = true;
            break;
        case 'q':
            options.quick = true;
            break;
        case 's':
            options.seed = strtoull(optarg, NULL, 0);
            break;
        case 't':
            options.time = true;
            break;
        case 'b':
            options.bam = optarg;
            break;
        default:
            fputs(usage, code == 'h' ? stdout : stderr);
            exit(code == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    if (options.no_cpu && !options.gpu)
        errx(EXIT_USAGE, "--no-cpu needs --device gpu");
    options.chosen = optind == argc ? UINT32_MAX : 0;
    for (int i = optind; i < argc; i++)
        options.chosen |= kernel_bit(argv[i]);
    return options;
}

static const struct backend *open_gpu(const char *path)
{
    struct error error;
    void *module = dlopen(path, RTLD_NOW);
    gpu_opener *opener = module ? (gpu_opener *)dlsym(module, GPU_OPENER_NAME) : NULL;
    if (!opener)
        errx(EXIT_FAILURE, "cannot load the CUDA module: %s", dlerror());
    const struct backend *backend = opener(0, 0, &error);
    if (!backend)
        errx(EXIT_FAILURE, "no usable GPU: %s", error.message);
    return backend;
}

static bool share_entry(const struct backend *a, const struct backend *b, size_t entry)
{
    return memcmp((const char *)a + entry, (const char *)b + entry, sizeof(void (*)(void))) == 0;
}

static bool passes(const struct kernel *kernel, const struct backend *backend, struct team *team,
                   const struct options *options)
{
    struct trial trial = {.kernel = kernel->name,
                          .backend = backend,
                          .queue = backend->queue_new(team),
                          .random = options->seed,
                          .quick = options->quick,
                          .bam = options->bam};
    if (!trial.queue)
        errx(EXIT_FAILURE, "out of memory");
    (options->time ? kernel->time : kernel->check)(&trial);
    release_buffers(&trial);
    backend->queue_free(trial.queue);
    if (trial.n_mismatches)
        report(&trial, "FAILED %" PRIu64 " of %" PRIu64 " cases with --seed %" PRIu64,
               trial.n_mismatches, trial.n_cases, options->seed);
    else if (!options->time)
        report(&trial, "passed %" PRIu64 " cases", trial.n_cases);
    return trial.n_mismatches == 0;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    const struct backend *backends[CPU_AVX512 + 2];
    size_t n_backends = 0;
    for (int level = CPU_BASELINE; level <= (int)cpu_best_level() && !options.no_cpu; level++)
        backends[n_backends++] = cpu_backend((enum cpu_level)level);
    if (options.gpu)
        backends[n_backends++] = open_gpu(options.module);

    struct team *team = team_new(options.time ? system_cpus() : FEWEST_THREADS);
    if (!team)
        errx(EXIT_FAILURE, "out of memory");
    static const struct backend none;
    bool all_passed = true;
    for (size_t k = 0; k < COUNT_OF(kernels); k++)
        for (size_t b = 0;
             b < n_backends && (options.chosen >> k & 1) && (kernels[k].time || !options.time); b++)
            if (!share_entry(&none, backends[b], kernels[k].entry) &&
                (b == 0 || !share_entry(backends[b - 1], backends[b], kernels[k].entry)))
                all_passed &= passes(&kernels[k], backends[b], team, &options);
    team_free(team);
    return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
