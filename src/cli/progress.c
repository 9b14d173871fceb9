#include "cli/progress.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"

/* A short phase shows nothing. */
static const double FIRST_SECONDS = 0.5, REFRESH_SECONDS = 0.2;

static double phase_start, next_refresh;
static bool showing;

void erase_progress_line(void)
{
    if (showing)
        dprintf(STDERR_FILENO, "\r\033[K");
    showing = false;
    phase_start = 0;
}

static void draw(const struct progress *progress, double seconds)
{
    char left[64] = "";
    if (progress->share > 0) {
        double share = MIN_OF(progress->share, 1);
        long rest = (long)(seconds * (1 - share) / share + 0.5);
        snprintf(left, sizeof left, ", %d%%, %ld:%02ld left", (int)(100 * share), rest / 60,
                 rest % 60);
    }
    double millions = (double)progress->records / 1e6;
    /* The stream stderr is sifted for htslib's messages, and holds back an unfinished line. */
    dprintf(STDERR_FILENO, "\r%s: %.2f M records, %.3g M/s%s\033[K", progress->phase, millions,
            millions / seconds, left);
    showing = true;
}

static void watch(const struct progress *progress)
{
    double now = system_seconds();
    if (!progress) {
        erase_progress_line();
    } else if (phase_start == 0) {
        phase_start = now;
        next_refresh = now + FIRST_SECONDS;
    } else if (now >= next_refresh) {
        next_refresh = now + REFRESH_SECONDS;
        /* A job in the background leaves the terminal to the shell. */
        if (tcgetpgrp(STDERR_FILENO) == getpgrp())
            draw(progress, now - phase_start);
    }
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* What reads a pipe may be a pager, or may draw a line of its own. */
progress_watcher *progress_line(const struct request *request)
{
    const struct plan *plan = &request->plan;
    const char *terminal = getenv("TERM");
    struct stat out;
    bool piped = fstat(STDOUT_FILENO, &out) == 0 && S_ISFIFO(out.st_mode);
    bool prints = isatty(STDOUT_FILENO) &&
                  (is_standard_output(plan->output.path) || is_standard_output(plan->per_read));
    bool capable = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
    return capable && !request->quiet && !piped && !prints ? watch : NULL;
}
