#include "pipeline/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct {
    bool enabled, shown;
    const char *phase, *unit;
    uint64_t total;
    double began, drawn;
} progress;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_enable(void) { progress.enabled = isatty(STDERR_FILENO); }

void progress_begin(const char *phase, const char *unit, uint64_t total) {
    progress.phase = phase;
    progress.unit = unit;
    progress.total = total;
    progress.began = progress.drawn = seconds_now();
}

void progress_update(uint64_t done) {
    if (!progress.enabled || !progress.phase || !done || seconds_now() < progress.drawn + 0.1)
        return;
    progress.drawn = seconds_now();
    progress.shown = true;
    double rate = (double)done / (progress.drawn - progress.began);
    fprintf(stderr, "\r\033[K%s: %.0f million %s, %.0f million a second", progress.phase,
            (double)done / 1e6, progress.unit, rate / 1e6);
    if (done > progress.total) return;
    uint64_t left = (uint64_t)((double)(progress.total - done) / rate + 0.5);
    fprintf(stderr, ", %.0f%%, %" PRIu64 ":%02" PRIu64 " left",
            100 * (double)done / (double)progress.total, left / 60, left % 60);
}

void progress_end(void) {
    if (progress.shown) fputs("\r\033[K", stderr);
    progress.shown = false;
    progress.phase = NULL;
}
