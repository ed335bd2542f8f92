/* Takes the place of the libraries' OpenMP threads. A wheel cannot count on libgomp, and its
 * process may hold another OpenMP runtime, which would capture the calls. */
#include "formats/io/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

struct member {
    pthread_t thread;
    unsigned number;
    void (*work)(void *context, unsigned thread);
    void *context;
};

unsigned threads_available(void) {
    /* Worker pools such as Dask and joblib set this to keep their workers to a share. */
    const char *setting = getenv("OMP_NUM_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    if (wanted > 0) return (unsigned)wanted;
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus)) return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)CPU_COUNT(&cpus);
}

static void *run_member(void *context) {
    const struct member *member = context;
    member->work(member->context, member->number);
    return NULL;
}

void threads_run(unsigned count, void (*work)(void *context, unsigned thread), void *context) {
    struct member *others = calloc(count, sizeof *others);
    unsigned started = 0;
    for (; others && started + 1 < count; started++) {
        struct member *member = &others[started];
        *member = (struct member){.number = started + 1, .work = work, .context = context};
        if (pthread_create(&member->thread, NULL, run_member, member)) break;
    }
    work(context, 0);
    while (started) pthread_join(others[--started].thread, NULL);
    free(others);
}
