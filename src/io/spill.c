#include "io/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/portable.h"

enum tier { IN_MEMORY, ON_DISK };

/* As much of some bytes as lies in one tier. */
struct stretch {
    enum tier tier;
    off_t offset;
    size_t size;
};

static struct stretch locate(const struct spill *spill, uint64_t offset, size_t size)
{
    if (offset >= spill->in_memory)
        return (struct stretch){ON_DISK, (off_t)(offset - spill->in_memory), size};
    return (struct stretch){IN_MEMORY, (off_t)offset, MIN_OF(size, spill->in_memory - offset)};
}

static int fail_spilling(const struct spill *spill, struct error *error)
{
    return fail(error, "a temporary file in %s: %s (--temp-dir names another folder)",
                spill->folder, strerror(errno));
}

static int create(const struct spill *spill, enum tier tier)
{
    char path[PATH_MAX + 32];
    if (tier == IN_MEMORY)
        return memfd_create("spill", MFD_CLOEXEC);
    snprintf(path, sizeof path, "%s/.bamsift.XXXXXX", spill->folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

int spill_append(struct spill *spill, const uint8_t *bytes, size_t size, struct error *error)
{
    for (ssize_t done; size; bytes += done, size -= (size_t)done, spill->size += (size_t)done) {
        struct stretch to = locate(spill, spill->size, size);
        int *descriptor = &spill->descriptors[to.tier];
        if (to.offset == 0 && (*descriptor = create(spill, to.tier)) < 0)
            return fail_spilling(spill, error);
        if ((done = pwrite(*descriptor, bytes, to.size, to.offset)) < 0)
            return fail_spilling(spill, error);
    }
    return 0;
}

int spill_read(const struct spill *spill, uint64_t offset, uint8_t *bytes, size_t size,
               struct error *error)
{
    for (ssize_t done; size; bytes += done, size -= (size_t)done, offset += (size_t)done) {
        struct stretch from = locate(spill, offset, size);
        errno = EIO;
        if ((done = pread(spill->descriptors[from.tier], bytes, from.size, from.offset)) <= 0)
            return fail_spilling(spill, error);
    }
    return 0;
}

void spill_close(struct spill *spill)
{
    for (size_t i = 0; i < COUNT_OF(spill->descriptors); i++)
        if (spill->descriptors[i] > 0)
            close(spill->descriptors[i]);
}
