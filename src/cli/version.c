#include "cli/version.h"

#include <htslib/hts.h>
#include <jansson.h>
#include <libdeflate.h>

#include "base/system.h"
#include "config.h"
#include "cpu/cpu.h"
#include "engine/module.h"

static void print_gpus(void)
{
    struct gpu_facts gpu;
    struct error error;
    int number = 0;
    for (; query_gpu(number, &gpu, &error) == 0; number++)
        printf("    gpu:%-12d%s, %.0f GiB, sm_%d\n", number, gpu.name,
               (double)gpu.memory / (1 << 30), gpu.architecture);
    if (number == 0)
        printf("    gpu:            none (%s)\n", error.message);
}

/* Pipelines read the first two lines as they read samtools'. */
void print_version(void)
{
    static const char *const levels[] = {
        [CPU_BASELINE] = "baseline", [CPU_AVX2] = "AVX2", [CPU_AVX512] = "AVX-512"};
    printf("bamsift %s\nUsing htslib %s\n\n", PACKAGE_VERSION, hts_version());
    printf("Features:\n    CUDA:           %s\n", CUDA_FEATURE);
    printf("    Libraries:      libdeflate=%s jansson=%s\n", LIBDEFLATE_VERSION_STRING,
           JANSSON_VERSION);
    printf("    HTSlib:         %s\n\n", hts_feature_string());
    printf("Devices:\n    cpu:            %d threads, %s\n", system_cpus(),
           levels[cpu_best_level()]);
    print_gpus();
}
