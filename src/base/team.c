#include "base/team.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/portable.h"
#include "base/system.h"

struct loop {
    int (*body)(void *, size_t, struct error *);
    void *context;
    size_t count, started, finished, failed_at;
    bool can_wait; /* for help, since other batches can pass the step that it is in */
    struct error *error;
    struct loop *next;
};

enum seat_state { SEAT_FREE, SEAT_WAITING, SEAT_RUNNING };

/* A slot's place in the pipeline. */
struct seat {
    enum seat_state state;
    int step;
    uint64_t batch;
};

struct pipeline {
    struct step *steps;
    uint64_t *turns; /* for each ordered step, the batch it takes next */
    void **slots;
    struct seat *seats;
    int n_steps, n_slots, n_taken;
    uint64_t n_batches; /* begun so far */
    uint64_t end;       /* batches from this one on are not wanted */
    bool failed;
    struct error *error;
};

/* One lock guards it all: a step or a loop's body is far longer than the time it is held. */
struct team {
    pthread_mutex_t lock;
    pthread_cond_t work_came, loop_ended;
    pthread_t *threads;
    int size, n_started, n_numbered, n_idle;
    bool closing;
    struct loop *loops; /* those with indices left, the ones that cannot wait first */
    struct pipeline *pipeline;
};

static _Thread_local int member;
static _Thread_local int last_seat; /* its buffers are likely to be in this core's cache */

static _Thread_local bool in_unordered_step;

static void *serve(void *argument);

static void call_for_help(struct team *team, size_t wanted)
{
    for (size_t i = 0; i < wanted && i < (size_t)team->n_idle; i++)
        pthread_cond_signal(&team->work_came);
    /* If a thread cannot start, those that did do its share. */
    for (size_t i = (size_t)team->n_idle; i < wanted && team->n_started < team->size; i++) {
        if (pthread_create(&team->threads[team->n_started], NULL, serve, team))
            break;
        team->n_started++;
    }
}

static void run_index(struct team *team, struct loop *loop)
{
    size_t index = loop->started++;
    if (loop->started == loop->count) {
        struct loop **link = &team->loops;
        while (*link != loop)
            link = &(*link)->next;
        *link = loop->next;
    }
    if (index < loop->failed_at) {
        struct error error;
        pthread_mutex_unlock(&team->lock);
        int status = loop->body(loop->context, index, &error);
        pthread_mutex_lock(&team->lock);
        if (status && index < loop->failed_at) {
            loop->failed_at = index;
            *loop->error = error;
        }
    }
    if (++loop->finished == loop->count)
        pthread_cond_broadcast(&team->loop_ended);
}

static bool can_advance(const struct pipeline *line, const struct seat *seat)
{
    return seat->batch >= line->end || !line->steps[seat->step].ordered ||
           line->turns[seat->step] == seat->batch;
}

/* The oldest batch that can go on, else a free seat if a new batch can begin, else NULL. */
static struct seat *find_seat(struct pipeline *line)
{
    struct seat *oldest = NULL, *vacant = NULL;
    for (int i = 0; i < line->n_slots; i++) {
        struct seat *seat = &line->seats[i];
        if (seat->state == SEAT_FREE && (!vacant || i == last_seat))
            vacant = seat;
        else if (seat->state == SEAT_WAITING && can_advance(line, seat) &&
                 (!oldest || seat->batch < oldest->batch))
            oldest = seat;
    }
    bool can_begin = line->turns[0] == line->n_batches && line->n_batches < line->end;
    return oldest ? oldest : can_begin ? vacant : NULL;
}

static bool pipeline_done(const struct pipeline *line)
{
    return line->n_taken == 0 && line->n_batches >= line->end;
}

static void run_step(struct team *team, struct pipeline *line, struct seat *seat)
{
    struct step *step = &line->steps[seat->step];
    struct error error;
    if (team->n_idle + team->size - team->n_started > 0 && find_seat(line))
        call_for_help(team, 1);
    pthread_mutex_unlock(&team->lock);
    double start = system_seconds();
    in_unordered_step = !step->ordered;
    int status = step->run(line->slots[seat - line->seats], &error);
    in_unordered_step = false;
    double seconds = system_seconds() - start;
    pthread_mutex_lock(&team->lock);
    step->seconds += seconds;
    if (seat->batch < line->end && status < 0) {
        line->end = seat->batch;
        line->failed = true;
        *line->error = error;
    } else if (seat->batch < line->end && status == STEP_LAST) {
        line->end = seat->batch + 1;
    }
    line->turns[seat->step++]++;
}

/* Stays with one batch for as long as it can go on. One that is early for an ordered step is left
 * there for whichever thread comes next, so that no thread waits while there is work. */
static void run_seat(struct team *team, struct pipeline *line, struct seat *seat)
{
    if (seat->state == SEAT_FREE) {
        *seat = (struct seat){.batch = line->n_batches++};
        line->n_taken++;
    }
    seat->state = SEAT_RUNNING;
    last_seat = (int)(seat - line->seats);
    while (seat->step < line->n_steps && seat->batch < line->end) {
        if (!can_advance(line, seat)) {
            seat->state = SEAT_WAITING;
            return;
        }
        run_step(team, line, seat);
    }
    seat->state = SEAT_FREE;
    line->n_taken--;
    if (pipeline_done(line))
        pthread_cond_broadcast(&team->work_came);
}

/* A batch comes before a loop that can wait, because a shared loop's owner idles at its end. */
static void work_or_wait(struct team *team)
{
    struct seat *seat = team->pipeline ? find_seat(team->pipeline) : NULL;
    struct loop *loop = team->loops;
    if (loop && !(seat && loop->can_wait)) {
        run_index(team, loop);
    } else if (seat) {
        run_seat(team, team->pipeline, seat);
    } else {
        team->n_idle++;
        pthread_cond_wait(&team->work_came, &team->lock);
        team->n_idle--;
    }
}

static void *serve(void *argument)
{
    struct team *team = argument;
    pthread_mutex_lock(&team->lock);
    member = ++team->n_numbered;
    while (!team->closing)
        work_or_wait(team);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

struct team *team_new(int size)
{
    struct team *team = malloc(sizeof *team);
    pthread_t *threads = calloc((size_t)size, sizeof *threads);
    if (!team || !threads) {
        free(team);
        free(threads);
        return NULL;
    }
    *team = (struct team){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .work_came = PTHREAD_COND_INITIALIZER,
                          .loop_ended = PTHREAD_COND_INITIALIZER,
                          .threads = threads,
                          .size = size,
                          .n_started = 1};
    return team;
}

void team_free(struct team *team)
{
    if (!team)
        return;
    pthread_mutex_lock(&team->lock);
    team->closing = true;
    pthread_cond_broadcast(&team->work_came);
    pthread_mutex_unlock(&team->lock);
    for (int i = 1; i < team->n_started; i++)
        pthread_join(team->threads[i], NULL);
    free(team->threads);
    free(team);
}

int team_size(const struct team *team)
{
    return team->size;
}

int team_member(void)
{
    return member;
}

int team_try(struct team *team, size_t count, int (*body)(void *, size_t, struct error *),
             void *context, struct error *error)
{
    if (count <= 1)
        return count ? body(context, 0, error) : 0;
    struct loop loop = {.body = body,
                        .context = context,
                        .count = count,
                        .failed_at = count,
                        .can_wait = in_unordered_step,
                        .error = error};
    pthread_mutex_lock(&team->lock);
    /* Those that can wait are helped in turn. Else the oldest batch would end last, and hold the
     * others at the next ordered step. */
    struct loop **link = &team->loops;
    while (*link && loop.can_wait)
        link = &(*link)->next;
    loop.next = *link;
    *link = &loop;
    call_for_help(team, count - 1);
    while (loop.started < count)
        run_index(team, &loop);
    while (loop.finished < count)
        pthread_cond_wait(&team->loop_ended, &team->lock);
    pthread_mutex_unlock(&team->lock);
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the last run_index unlinked it */
    return loop.failed_at < count ? -1 : 0;
}

struct plain_loop {
    void (*body)(void *, size_t);
    void *context;
};

static int run_plain(void *context, size_t index, struct error *error)
{
    const struct plain_loop *loop = context;
    (void)error;
    loop->body(loop->context, index);
    return 0;
}

void team_for(struct team *team, size_t count, void (*body)(void *, size_t), void *context)
{
    struct plain_loop loop = {body, context};
    struct error unused;
    int never_fails = team_try(team, count, run_plain, &loop, &unused);
    (void)never_fails;
}

int team_pipeline(struct team *team, struct step *steps, int n_steps, void **slots, int n_slots,
                  struct error *error)
{
    struct pipeline line = {.steps = steps,
                            .turns = calloc((size_t)n_steps, sizeof *line.turns),
                            .slots = slots,
                            .seats = calloc((size_t)n_slots, sizeof *line.seats),
                            .n_steps = n_steps,
                            .n_slots = n_slots,
                            .end = UINT64_MAX,
                            .error = error};
    int status = line.turns && line.seats ? 0 : fail_memory(error);
    if (status == 0) {
        pthread_mutex_lock(&team->lock);
        team->pipeline = &line;
        while (!pipeline_done(&line))
            work_or_wait(team);
        team->pipeline = NULL;
        pthread_mutex_unlock(&team->lock);
        status = line.failed ? -1 : 0;
    }
    free(line.turns);
    free(line.seats);
    return status;
}
