#include "trial.h"

#include <err.h>
#include <stdlib.h>

#include "base/system.h"

enum { NOISE = 0xa5, MISMATCHES_SHOWN = 10, MOST_TIMED_RUNS = 6 };

struct allocation {
    struct allocation *next;
    void *memory;
    size_t size;
    bool on_device;
};

/* SplitMix64. */
uint64_t random_bits(struct trial *trial)
{
    uint64_t bits = trial->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint32_t random_below(struct trial *trial, uint64_t limit)
{
    return (uint32_t)((random_bits(trial) >> 32) * limit >> 32);
}

bool one_in(struct trial *trial, uint32_t odds)
{
    return random_below(trial, odds) == 0;
}

uint32_t random_extreme(struct trial *trial, uint32_t low, uint32_t high)
{
    int64_t power = (int64_t)1 << random_below(trial, (uint64_t)bit_width(high) + 1);
    int64_t nudge = (int64_t)random_below(trial, 3) - 1;
    int64_t choices[] = {low + nudge, high + nudge, power + nudge,
                         (int64_t)low + random_below(trial, (uint64_t)power)};
    uint32_t kind = random_below(trial, 2 * COUNT_OF(choices));
    return kind < COUNT_OF(choices) ? (uint32_t)clamp_i64(choices[kind], low, high)
                                    : low + random_below(trial, (uint64_t)high - low + 1);
}

static void *hold(struct trial *trial, void *memory, size_t size, bool on_device)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!memory || !allocation)
        errx(EXIT_FAILURE, "%s on %s: out of memory", trial->kernel, trial->backend->name);
    *allocation = (struct allocation){trial->allocations, memory, size, on_device};
    trial->allocations = allocation;
    return memory;
}

void *host_buffer(struct trial *trial, size_t size)
{
    return hold(trial, calloc(size + BUFFER_PADDING, 1), size, false);
}

void *upload(struct trial *trial, const void *data, size_t size)
{
    size_t padded = size + BUFFER_PADDING;
    void *buffer = hold(trial, trial->backend->allocate(trial->queue, padded), size, true);
    void *image = malloc(padded);
    if (!image)
        errx(EXIT_FAILURE, "out of memory");
    memset(image, NOISE, padded);
    if (data)
        memcpy(image, data, size);
    trial->backend->copy(trial->queue, buffer, image, padded);
    finish(trial);
    free(image);
    return buffer;
}

void *device_buffer(struct trial *trial, size_t size)
{
    return upload(trial, NULL, size);
}

void *download(struct trial *trial, const void *buffer)
{
    const struct allocation *allocation = trial->allocations;
    while (allocation->memory != buffer)
        allocation = allocation->next;
    uint8_t *copy = host_buffer(trial, allocation->size);
    trial->backend->copy(trial->queue, copy, buffer, allocation->size + BUFFER_PADDING);
    finish(trial);
    for (size_t i = 0; i < BUFFER_PADDING; i++) {
        if (copy[allocation->size + i] != NOISE) {
            expect(trial, false, "wrote %zu bytes past a buffer of %zu", i + 1, allocation->size);
            break;
        }
    }
    return copy;
}

void release_buffers(struct trial *trial)
{
    finish(trial);
    while (trial->allocations) {
        struct allocation *allocation = trial->allocations;
        trial->allocations = allocation->next;
        if (allocation->on_device)
            trial->backend->release(trial->queue, allocation->memory,
                                    allocation->size + BUFFER_PADDING);
        else
            free(allocation->memory);
        free(allocation);
    }
}

void finish(struct trial *trial)
{
    struct error error;
    if (trial->backend->wait(trial->queue, &error))
        errx(EXIT_FAILURE, "%s on %s: %s", trial->kernel, trial->backend->name, error.message);
}

static void print_line(const struct trial *trial, const char *lead, const char *format,
                       va_list arguments)
{
    printf("%-15s%-16s %s", trial->kernel, trial->backend->name, lead);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
}

void report(const struct trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(trial, "", format, arguments);
    va_end(arguments);
}

bool expect(struct trial *trial, bool holds, const char *format, ...)
{
    trial->n_cases++;
    if (!holds && trial->n_mismatches++ < MISMATCHES_SHOWN) {
        va_list arguments;
        va_start(arguments, format);
        print_line(trial, "MISMATCH: ", format, arguments);
        va_end(arguments);
    }
    return holds;
}

double best_seconds(struct trial *trial, void (*call)(struct trial *, const void *),
                    const void *context)
{
    /* A GPU's first run also loads the kernel and allocates its scratch. */
    int fewest = trial->backend->on_host ? 1 : 2;
    double best = 1e9, total = 0;
    for (int run = 0; run < fewest || (run < MOST_TIMED_RUNS && total < 0.3); run++) {
        double start = system_seconds();
        call(trial, context);
        finish(trial);
        double seconds = system_seconds() - start;
        best = MIN_OF(best, seconds);
        total += seconds;
    }
    return best;
}
