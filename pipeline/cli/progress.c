#include "pipeline/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static bool shown;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_erase(void) {
    if (shown) fputs("\r\033[K", stderr);
    shown = false;
}

static bool draw(void *context, const xorpack_progress *progress) {
    static double step_began;
    (void)context;
    if (!progress->done) {
        step_began = seconds_now();
        progress_erase();
        return true;
    }
    double done = (double)progress->done, total = (double)progress->total;
    double rate = done / (seconds_now() - step_began);
    shown = true;
    fprintf(stderr, "\r\033[K%s: %.0f million %s, %.0f million a second", progress->step,
            done / 1e6, progress->unit, rate / 1e6);
    if (done <= total) {
        uint64_t left = (uint64_t)((total - done) / rate + 0.5);
        fprintf(stderr, ", %.0f%%, %" PRIu64 ":%02" PRIu64 " left", 100 * done / total, left / 60,
                left % 60);
    }
    return true;
}

xorpack_progress_callback *progress_callback(void) { return isatty(STDERR_FILENO) ? draw : NULL; }
