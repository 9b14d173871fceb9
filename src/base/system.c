#include "base/system.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/portable.h"

enum { HUGE_PAGES_FROM = 4 << 20, SMALLEST_PAGE = 4096 };

/* The number in a control file, divided by a second one if there is one. 0 stands for no limit. */
static double read_limit(const char *folder, const char *name)
{
    char path[PATH_MAX + 64], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *rest = fgets(text, sizeof text, file);
    fclose(file);
    if (!rest)
        return 0;
    double amount = strtod(text, &rest), period = strtod(rest, NULL);
    return amount <= 0 ? 0 : period > 0 ? amount / period : amount;
}

static double cpu_limit(const char *folder)
{
    double period = read_limit(folder, "cpu.cfs_period_us");
    return period > 0 ? read_limit(folder, "cpu.cfs_quota_us") / period
                      : read_limit(folder, "cpu.max");
}

static double memory_limit(const char *folder)
{
    double limit = read_limit(folder, "memory.max");
    return limit > 0 ? limit : read_limit(folder, "memory.limit_in_bytes");
}

/* Lowers `most` to the tightest limit of this process's cgroup and those above it. */
static double cgroup_limit(const char *controller, double (*limit_of)(const char *), double most)
{
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return most;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, groups);) {
        char *rest = line, folder[PATH_MAX];
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group || (*controllers && !strstr(controllers, controller)))
            continue;
        snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", controllers, group);
        for (; strcmp(folder, "/sys/fs") != 0; *strrchr(folder, '/') = '\0') {
            double limit = limit_of(folder);
            if (limit > 0 && limit < most)
                most = limit;
        }
    }
    fclose(groups);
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
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (uint64_t)cgroup_limit("memory", memory_limit, installed);
}

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *pages_allocate(size_t size)
{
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
        munmap(pages, size);
}
