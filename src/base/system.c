#include "base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/portable.h"

enum { HUGE_PAGES_FROM = 4 << 20, SMALLEST_PAGE = 4096, PIPE_SIZE = 1 << 20 };

/* Plain descriptors, since a run of a few milliseconds would notice streams. */
static void read_small_file(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[MAX_OF(length, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* The number in a control file, divided by a second one if there is one. 0 stands for no limit. */
static double read_limit(const char *folder, const char *name)
{
    char path[PATH_MAX + 64], text[64], *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    read_small_file(path, text, sizeof text);
    double amount = strtod(text, &rest), period = strtod(rest, NULL);
    return amount <= 0 ? 0 : period > 0 ? amount / period : amount;
}

/* `unified` is for version 2 of cgroups. */
static double cpu_limit(const char *folder, bool unified)
{
    double quota = read_limit(folder, unified ? "cpu.max" : "cpu.cfs_quota_us");
    return unified || quota == 0 ? quota : quota / read_limit(folder, "cpu.cfs_period_us");
}

static double memory_limit(const char *folder, bool unified)
{
    return read_limit(folder, unified ? "memory.max" : "memory.limit_in_bytes");
}

static bool lists_word(const char *list, const char *word)
{
    char padded_list[256], padded_word[32];
    snprintf(padded_list, sizeof padded_list, ",%s,", list);
    snprintf(padded_word, sizeof padded_word, ",%s,", word);
    return strstr(padded_list, padded_word);
}

/* Lowers `most` to the tightest limit of this process's cgroup and those above it. The unified
 * hierarchy is listed last, and has the controllers that no other has. */
static double cgroup_limit(const char *controller, double (*limit_of)(const char *, bool),
                           double most)
{
    char text[2 * PATH_MAX], folder[PATH_MAX];
    read_small_file("/proc/self/cgroup", text, sizeof text);
    for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line || (*controllers && !lists_word(controllers, controller)))
            continue;
        snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", controllers,
                 strcmp(line, "/") ? line : "");
        for (; strcmp(folder, "/sys/fs") != 0; *strrchr(folder, '/') = '\0') {
            double limit = limit_of(folder, !*controllers);
            if (limit > 0 && limit < most)
                most = limit;
        }
        break;
    }
    return most;
}

int system_cpus(void)
{
    cpu_set_t set;
    long cpus =
        sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    return (int)(cgroup_limit("cpu", cpu_limit, (double)cpus) + 0.999);
}

uint64_t system_memory(void)
{
    static _Atomic uint64_t known;
    if (!known) {
        double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
        known = (uint64_t)cgroup_limit("memory", memory_limit, installed);
    }
    return known;
}

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void widen_pipe(int descriptor)
{
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE);
}

/* Linux gives huge pages throughout only to a mapping of a whole number of them. */
static size_t mapped_size(size_t size)
{
    enum { HUGE_PAGE = 2 << 20, MOST_WASTE = 512 << 10 };
    size_t whole = round_up(size, HUGE_PAGE);
    return whole - size <= MOST_WASTE ? whole : size;
}

void *pages_allocate(size_t size)
{
    size = mapped_size(size);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGES_FROM)
        madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void pages_touch(void *pages, size_t size)
{
    for (size_t at = 0; at < size; at += SMALLEST_PAGE)
        ((volatile char *)pages)[at] = 0;
}

void pages_release(void *pages, size_t size)
{
    if (pages)
        munmap(pages, mapped_size(size));
}

void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}
