#include "pipeline/machine.h"

#include "shard/bytes.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROGRAM_MEMORY = 14 << 20, ENOUGH_FOR_THREADS = 256 << 20 };

/* The lowest limit on a cgroup or any above it. */
static uint64_t cgroup_limit(const char *mount, char *group, const char *file) {
    uint64_t limit = UINT64_MAX;
    for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
        char path[2 * PATH_MAX], text[32];
        *slash = 0;
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        FILE *stream = fopen(path, "re");
        if (!stream) continue;
        uint64_t bytes = fgets(text, sizeof text, stream) ? strtoull(text, NULL, 10) : 0;
        if (bytes) limit = min_u64(limit, bytes); /* "max" reads as 0 */
        fclose(stream);
    }
    return limit;
}

static uint64_t allowed_memory(void) {
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return limit;
    for (char line[PATH_MAX], *group; fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = 0;
        if (!strncmp(line, "0::", 3))
            limit = min_u64(limit, cgroup_limit("/sys/fs/cgroup", line + 3, "memory.max"));
        else if ((group = strstr(line, ":memory:")))
            limit = min_u64(
                limit, cgroup_limit("/sys/fs/cgroup/memory", group + 8, "memory.limit_in_bytes"));
    }
    fclose(groups);
    return limit;
}

void machine_settle(struct machine *machine) {
    if (!machine->threads)
        machine->threads = (unsigned)min_u64((uint64_t)omp_get_max_threads(), MAX_THREADS);
    if (!machine->memory) machine->memory = max_u64(allowed_memory() / 2, MIN_MEMORY);
}

uint64_t machine_free_memory(const struct machine *machine) {
    uint64_t usable = machine->memory - PROGRAM_MEMORY;
    return usable - min_u64(usable, machine->held);
}

uint64_t machine_filling_memory(const struct machine *machine) {
    uint64_t usable = machine->memory - PROGRAM_MEMORY;
    return max_u64(usable / 4, min_u64(usable / 2, ENOUGH_FOR_THREADS));
}

uint64_t machine_store_limit(const struct machine *machine) {
    return machine->memory - PROGRAM_MEMORY - machine_filling_memory(machine);
}

unsigned machine_workers(const struct machine *machine, uint64_t memory, uint64_t each) {
    return (unsigned)max_u64(min_u64(machine->threads, memory / each), 1);
}
