/* A library for LD_PRELOAD that spoils one call of a run.
 *
 *   FAULT_KIND    "file" or "memory": the calls that count
 *   FAULT_AT      the number of the call to spoil, from 1; with 0, all are listed and none spoilt
 *   FAULT_SIGNAL  if not 0, the call gets this signal instead of failing
 *   FAULT_LOG     takes a line for each call listed or spoilt: its name, its file, and
 *                 whether htslib or Jansson made it
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

enum { PATH_DEPTH = 7, N_PATHS = 1 << 20 };

static bool on_files, on_memory;
static long chosen, signal_number, log_descriptor;
static atomic_long n_calls;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static __attribute__((constructor)) void start(void)
{
    const char *kind = getenv("FAULT_KIND");
    void *frame;
    backtrace(&frame, 1); /* its first use loads a library */
    chosen = setting("FAULT_AT");
    signal_number = setting("FAULT_SIGNAL");
    signal((int)signal_number, SIG_DFL); /* a shell ignores SIGINT for jobs in the background */
    log_descriptor =
        syscall(SYS_openat, AT_FDCWD, getenv("FAULT_LOG"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    on_memory = kind && strcmp(kind, "memory") == 0;
    on_files = !on_memory;
}

static bool is_from_library(void)
{
    void *frames[PATH_DEPTH];
    Dl_info caller;
    for (int i = backtrace(frames, PATH_DEPTH); i-- > 0;)
        if (dladdr(frames[i], &caller) &&
            (strstr(caller.dli_fname, "libhts") || strstr(caller.dli_fname, "libjansson")))
            return true;
    return false;
}

static bool spoils(const char *call, const char *file, int cause)
{
    bool now = ++n_calls == chosen;
    if (now || !chosen) {
        char line[2 * PATH_MAX];
        int size = snprintf(line, sizeof line, "%s %s%s\n", call, file,
                            now && is_from_library() ? " (library)" : "");
        syscall(SYS_write, log_descriptor, line, size);
    }
    if (now && signal_number)
        kill(getpid(), (int)signal_number);
    else if (now)
        errno = cause;
    return now && !signal_number;
}

static bool spoils_name(const char *call, const char *file)
{
    return on_files && spoils(call, file, ENOSPC);
}

static bool spoils_descriptor(const char *call, int descriptor, int cause)
{
    char link[32], file[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return on_files && descriptor != STDERR_FILENO && readlink(link, file, sizeof file - 1) > 0 &&
           strncmp(file, "/sys/", 5) != 0 && spoils(call, file, cause);
}

static bool is_writable(int descriptor)
{
    return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Only the first allocation by each chain of callers counts. */
static bool spoils_memory(const char *call)
{
    static atomic_bool seen[N_PATHS];
    void *frames[PATH_DEPTH];
    uint64_t hash = 0;
    if (!on_memory)
        return false;
    /* Only an address's place in its page is the same in every run. */
    for (int i = backtrace(frames, PATH_DEPTH); i-- > 0;)
        hash = (hash + (uintptr_t)frames[i] % 4096) * 0x9e3779b97f4a7c15;
    return !atomic_exchange(&seen[(hash >> 32) % N_PATHS], true) && spoils(call, "", ENOMEM);
}

int open(const char *path, int flags, ...)
{
    va_list more;
    va_start(more, flags);
    int mode = flags & O_CREAT ? va_arg(more, int) : 0;
    va_end(more);
    return (flags & O_ACCMODE) != O_RDONLY && spoils_name("open", path)
               ? -1
               : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int mkostemp(char *pattern, int flags)
{
    return spoils_name("open", pattern) ? -1 : REAL(mkostemp)(pattern, flags);
}

int memfd_create(const char *name, unsigned flags)
{
    return spoils_name("open", name) ? -1 : REAL(memfd_create)(name, flags);
}

int rename(const char *from, const char *to)
{
    return spoils_name("rename", to) ? -1 : REAL(rename)(from, to);
}

/* A stream's own writes cannot be reached from here, so it is given a disk that is full. */
FILE *fdopen(int descriptor, const char *mode)
{
    if (spoils_descriptor("fill", descriptor, ENOSPC))
        dup2((int)syscall(SYS_openat, AT_FDCWD, "/dev/full", O_WRONLY), descriptor);
    return REAL(fdopen)(descriptor, mode);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    return spoils_descriptor("write", descriptor, ENOSPC)
               ? -1
               : syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    return spoils_descriptor("write", descriptor, ENOSPC)
               ? -1
               : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

ssize_t read(int descriptor, void *bytes, size_t size)
{
    return spoils_descriptor("read", descriptor, EIO) ? -1
                                                      : syscall(SYS_read, descriptor, bytes, size);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    return spoils_descriptor("read", descriptor, EIO)
               ? -1
               : syscall(SYS_pread64, descriptor, bytes, size, offset);
}

int close(int descriptor)
{
    bool spoilt = is_writable(descriptor) && spoils_descriptor("close", descriptor, EIO);
    return syscall(SYS_close, descriptor) || spoilt ? -1 : 0;
}

int fclose(FILE *stream)
{
    bool spoilt = is_writable(fileno(stream)) && spoils_descriptor("close", fileno(stream), EIO);
    return REAL(fclose)(stream) || spoilt ? EOF : 0;
}

void *malloc(size_t size)
{
    return spoils_memory("malloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return spoils_memory("calloc") ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return spoils_memory("realloc") ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return spoils_memory("aligned_alloc") ? NULL : __libc_memalign(alignment, size);
}

void *mmap(void *at, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    return spoils_memory("mmap") ? MAP_FAILED
                                 : REAL(mmap)(at, size, protection, flags, descriptor, offset);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
