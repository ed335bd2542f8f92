/* What this process may use of the machine, within the limits of its cgroups. */
#pragma once

#include <stdint.h>

enum { MAX_THREADS = 1024 };

/* Its CPUs or OMP_NUM_THREADS, or fewer under a CPU quota. */
unsigned machine_threads(void);
uint64_t machine_memory(void);
