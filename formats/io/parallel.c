#include "formats/io/parallel.h"

#include "formats/io/threads.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { REPORT_NANOSECONDS = 100 * 1000 * 1000, NANOSECONDS_A_SECOND = 1000 * 1000 * 1000 };

struct team {
    struct monitor *monitor;
    unsigned threads;
    parallel_work *work;
    parallel_chore *chore;
    void *context;
    xorpack_error failure; /* written by whoever first sets the monitor's `stopping` */
    /* A thread sanitizer cannot see that OpenMP orders a region's start and end, but sees this. */
    _Atomic unsigned events;
};

xorpack_status monitor_poll(struct monitor *monitor, xorpack_error *error) {
    if (!monitor->report || monitor->report(monitor)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_CANCELLED, "cancelled while %s", monitor->step);
}

xorpack_status monitor_begin(struct monitor *monitor, const char *step, const char *unit,
                             uint64_t total, xorpack_error *error) {
    monitor->step = step;
    monitor->unit = unit;
    monitor->total = total;
    monitor->done = 0;
    return monitor_poll(monitor, error);
}

static void team_fail(struct team *team, const xorpack_error *error) {
    if (!atomic_exchange(&team->monitor->stopping, true)) team->failure = *error;
}

static void team_work(void *context, unsigned thread) {
    struct team *team = context;
    xorpack_error error;
    team->events++;
    if (team->work(team->context, thread, &error)) team_fail(team, &error);
    team->events++;
}

/* GNU OpenMP keeps a pool of threads for whichever thread opened a region, and a forked child hangs
 * waiting for that pool. So the region is opened by a thread that then ends, and its pool with it.
 */
static void *team_lead(void *team) {
    threads_run(((struct team *)team)->threads, team_work, team);
    return NULL;
}

static bool ends_before_next_report(pthread_t leader) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += REPORT_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_A_SECOND;
    deadline.tv_nsec %= NANOSECONDS_A_SECOND;
    return pthread_timedjoin_np(leader, NULL, &deadline) != ETIMEDOUT;
}

static xorpack_status team_run(struct team *team, xorpack_error *error) {
    pthread_t leader;
    int cause = pthread_create(&leader, NULL, team_lead, team);
    if (cause) {
        errno = cause;
        return error_set(error, XORPACK_ERROR_MEMORY, "cannot start a thread: %m");
    }
    while (!ends_before_next_report(leader)) {
        xorpack_error failure;
        if (team->monitor->stopping) continue;
        if (monitor_poll(team->monitor, &failure) ||
            (team->chore && team->chore(team->context, &failure)))
            team_fail(team, &failure);
    }
    team->events++;
    return XORPACK_OK;
}

xorpack_status parallel_run(struct monitor *monitor, unsigned threads, parallel_work *work,
                            void *context, xorpack_error *error) {
    return parallel_run_beside(monitor, threads, work, NULL, context, error);
}

xorpack_status parallel_run_beside(struct monitor *monitor, unsigned threads, parallel_work *work,
                                   parallel_chore *chore, void *context, xorpack_error *error) {
    struct team team = {
        .monitor = monitor, .threads = threads, .work = work, .chore = chore, .context = context};
    team.events++;
    if (threads == 1 && !monitor->report && !chore) team_work(&team, 0);
    else TRY(team_run(&team, error));
    monitor->stopping = false;
    if (!team.failure.status) return XORPACK_OK;
    return error_set(error, team.failure.status, "%s", team.failure.message);
}
