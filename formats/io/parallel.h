/* Runs work on several threads, while the caller's own thread reports progress and can cancel. */
#pragma once

#include "formats/io/error.h"

/* Follows one step at a time. It may start zeroed. */
struct monitor {
    /* Unless NULL, it is called on the caller's thread as a step begins, and then ten times a
     * second. False cancels. */
    bool (*report)(const struct monitor *monitor);
    void *context;
    const char *step, *unit;
    uint64_t total;        /* 0 if it is not known */
    _Atomic uint64_t done; /* the work keeps this up to date... */
    _Atomic bool stopping; /* ...and returns soon once this is set, with any status */
};

xorpack_status monitor_begin(struct monitor *monitor, const char *step, const char *unit,
                             uint64_t total, xorpack_error *error);

/* For long work on the caller's own thread: reports, and tells whether to go on. */
xorpack_status monitor_poll(struct monitor *monitor, xorpack_error *error);

/* `thread` counts from 0. OpenMP may grant fewer threads than were asked for, so the work must be
 * claimed piece by piece, not dealt out by number. */
typedef xorpack_status parallel_work(void *context, unsigned thread, xorpack_error *error);

/* Returns the first failure, which also sets `stopping` until then. No thread outlives the call, so
 * the process may fork afterwards. */
xorpack_status parallel_run(struct monitor *monitor, unsigned threads, parallel_work *work,
                            void *context, xorpack_error *error);

/* The same, while the caller's thread does a chore between its reports: one that only waits. */
typedef xorpack_status parallel_chore(void *context, xorpack_error *error);
xorpack_status parallel_run_beside(struct monitor *monitor, unsigned threads, parallel_work *work,
                                   parallel_chore *chore, void *context, xorpack_error *error);
