#include "formats/io/threads.h"

#include <omp.h>

unsigned threads_available(void) { return (unsigned)omp_get_max_threads(); }

/* A thread sanitizer cannot see how OpenMP hands the arguments to its threads. */
__attribute__((no_sanitize("thread"))) void
threads_run(unsigned count, void (*work)(void *context, unsigned thread), void *context) {
#pragma omp parallel num_threads((int)count)
    work(context, (unsigned)omp_get_thread_num());
    /* Otherwise GNU OpenMP's idle threads would end on their own, perhaps as the caller forks. */
    omp_pause_resource_all(omp_pause_soft);
}
