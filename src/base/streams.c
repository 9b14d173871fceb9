#include "base/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/portable.h"
#include "base/system.h"

/* How far one pipe may run ahead of the other. It is more than a batch takes from either. */
enum { MOST_BACKLOG = 64 << 20, STALL_MILLISECONDS = 1 };

struct relayed_pipe {
    const char *path;
    int from, to, outlet; /* the first two become -1 as the stream ends */
    bool full;            /* `to` has no room, or there is a backlog */
    char *backlog;        /* a ring */
    size_t start, size;
};

struct relay {
    struct relayed_pipe pipes[2];
    int stop_signal;
    pthread_t thread;
    bool running;
};

bool stat_input(const char *path, struct stat *facts)
{
    return (strcmp(path, "-") ? stat(path, facts) : fstat(STDIN_FILENO, facts)) == 0;
}

static bool is_pipe(const char *path, struct stat *facts)
{
    return stat_input(path, facts) && S_ISFIFO(facts->st_mode);
}

/* Does not wait for a writer, which may be opening the other pipe. */
static int open_pipe(const char *path)
{
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor >= 0)
        widen_pipe(descriptor);
    return descriptor;
}

static void shut(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* A pipe whose ends are open fails only in ways that are worth another try. */
static void take_bytes(struct relayed_pipe *own)
{
    size_t end = (own->start + own->size) % MOST_BACKLOG;
    ssize_t size = own->full
                       ? read(own->from, own->backlog + end, MOST_BACKLOG - MAX_OF(end, own->size))
                       : splice(own->from, NULL, own->to, NULL, MOST_BACKLOG, SPLICE_F_NONBLOCK);
    own->size += own->full && size > 0 ? (size_t)size : 0;
    own->full |= size < 0;
    if (size == 0)
        shut(&own->from);
}

static void pass_backlog(struct relayed_pipe *own)
{
    ssize_t size =
        write(own->to, own->backlog + own->start, MIN_OF(own->size, MOST_BACKLOG - own->start));
    own->size -= (size_t)MAX_OF(size, 0);
    own->start = own->size ? (own->start + (size_t)MAX_OF(size, 0)) % MOST_BACKLOG : 0;
    own->full = own->size > 0;
}

/* Whether the writer may be waiting on this pipe while the reader waits on the other. */
static bool may_be_stuck(const struct relayed_pipe *own, const struct relayed_pipe *other)
{
    return own->full && own->from >= 0 && own->size < MOST_BACKLOG && other->from >= 0 &&
           !other->full;
}

/* Bytes pass uncopied, and go to a backlog only once nothing has moved for a moment. */
static void *run_relay(void *argument)
{
    struct relay *relay = argument;
    for (bool stalled = false;;) {
        struct pollfd waits[5] = {[4] = {relay->stop_signal, POLLIN}};
        int patience = -1;
        for (int i = 0; i < 2; i++) {
            const struct relayed_pipe *own = &relay->pipes[i];
            bool stuck = may_be_stuck(own, &relay->pipes[1 - i]);
            waits[i] = (struct pollfd){!own->full || (stuck && stalled) ? own->from : -1, POLLIN};
            waits[2 + i] = (struct pollfd){own->full ? own->to : -1, POLLOUT};
            patience = stuck && !stalled ? STALL_MILLISECONDS : patience;
        }
        stalled = poll(waits, COUNT_OF(waits), patience) == 0;
        if (waits[4].revents)
            return NULL;
        for (int i = 0; i < 2; i++) {
            struct relayed_pipe *own = &relay->pipes[i];
            if (waits[i].revents)
                take_bytes(own);
            if (waits[2 + i].revents)
                pass_backlog(own);
            if (own->from < 0 && own->size == 0)
                shut(&own->to);
        }
    }
}

static int open_relayed(struct relayed_pipe *own, struct error *error)
{
    int ends[2];
    if ((own->from = open_pipe(own->path)) < 0 || pipe2(ends, O_CLOEXEC))
        return fail(error, "%s: %s", own->path, strerror(errno));
    own->outlet = ends[0];
    own->to = ends[1];
    widen_pipe(own->to);
    fcntl(own->to, F_SETFL, O_NONBLOCK);
    return (own->backlog = pages_allocate(MOST_BACKLOG)) ? 0 : fail_memory(error);
}

int relay_start(const char *first, const char *second, struct relay **started, struct error *error)
{
    struct stat facts[2];
    *started = NULL;
    if (!second || !is_pipe(first, &facts[0]) || !is_pipe(second, &facts[1]))
        return 0;
    if (facts[0].st_dev == facts[1].st_dev && facts[0].st_ino == facts[1].st_ino)
        return fail(error, "%s: one pipe cannot be two inputs", second);
    struct relay *relay = *started = malloc(sizeof *relay);
    if (!relay)
        return fail_memory(error);
    *relay = (struct relay){{{first, -1, -1, -1}, {second, -1, -1, -1}}, -1};
    if (open_relayed(&relay->pipes[0], error) || open_relayed(&relay->pipes[1], error))
        return -1;
    relay->stop_signal = eventfd(0, EFD_CLOEXEC);
    int cause =
        relay->stop_signal < 0 ? errno : pthread_create(&relay->thread, NULL, run_relay, relay);
    relay->running = cause == 0;
    return cause ? fail(error, "cannot read two pipes at once: %s", strerror(cause)) : 0;
}

void relay_stop(struct relay *relay)
{
    if (!relay)
        return;
    if (relay->running) {
        eventfd_write(relay->stop_signal, 1);
        pthread_join(relay->thread, NULL);
    }
    for (struct relayed_pipe *own = relay->pipes; own < relay->pipes + 2; own++) {
        shut(&own->from);
        shut(&own->to);
        shut(&own->outlet);
        pages_release(own->backlog, MOST_BACKLOG);
    }
    shut(&relay->stop_signal);
    free(relay);
}

hFILE *open_stream(const struct relay *relay, const char *path)
{
    for (int i = 0; relay && i < 2; i++) {
        if (strcmp(path, relay->pipes[i].path) != 0)
            continue;
        int copy = fcntl(relay->pipes[i].outlet, F_DUPFD_CLOEXEC, 0);
        hFILE *stream = copy < 0 ? NULL : hdopen(copy, "r");
        if (!stream)
            shut(&copy);
        return stream;
    }
    struct stat facts;
    hFILE *stream = hopen(path, "r");
    /* htslib does not give its descriptor away, so the pipe is widened through another. */
    int widened = stream && is_pipe(path, &facts) ? open_pipe(path) : -1;
    shut(&widened);
    return stream;
}
