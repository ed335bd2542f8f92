#include "formats/io/machine.h"

#include "formats/io/files.h"
#include "formats/io/threads.h"
#include "shard/bytes.h"

#include <stdlib.h>
#include <unistd.h>

#define CGROUPS "/sys/fs/cgroup"
#define NO_LIMIT UINT64_MAX

struct numbers {
    uint64_t first, second; /* 0 for one that is missing, or is "max" or -1 */
};

static struct numbers read_numbers(const char *directory, const char *name) {
    char text[64] = "", *rest;
    size_t size = sizeof text - 1;
    file_read_start(path_format("%s/%s", directory, name).text, text, &size, NULL);
    long long first = strtoll(text, &rest, 10), second = strtoll(rest, NULL, 10);
    return (struct numbers){first > 0 ? (uint64_t)first : 0, second > 0 ? (uint64_t)second : 0};
}

static uint64_t memory_limit(const char *directory) {
    static const char *const names[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    uint64_t limit = NO_LIMIT;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint64_t bytes = read_numbers(directory, names[i]).first;
        if (bytes) limit = min_u64(limit, bytes);
    }
    return limit;
}

/* A quota is so much time in each period. */
static uint64_t cpu_limit(const char *directory) {
    struct numbers quota = read_numbers(directory, "cpu.max");
    if (!quota.first)
        quota = (struct numbers){read_numbers(directory, "cpu.cfs_quota_us").first,
                                 read_numbers(directory, "cpu.cfs_period_us").first};
    return quota.first && quota.second ? divide_up(quota.first, quota.second) : NO_LIMIT;
}

/* A limit on any ancestor binds too. */
static uint64_t lowest_limit_upward(const char *mount, char *group,
                                    uint64_t (*limit_of)(const char *directory)) {
    uint64_t limit = NO_LIMIT;
    for (char *end = strchr(group, 0); end; end = strrchr(group, '/')) {
        *end = 0;
        limit = min_u64(limit, limit_of(path_format("%s%s", mount, group).text));
    }
    return limit;
}

/* Each line is ID:CONTROLLERS:GROUP. Version 2 names no controllers, and has one mount for all. */
static uint64_t cgroup_limit(const char *controller, uint64_t (*limit_of)(const char *directory)) {
    char lines[4 * PATH_MAX] = "";
    size_t size = sizeof lines - 1;
    file_read_start("/proc/self/cgroup", lines, &size, NULL);
    uint64_t limit = NO_LIMIT;
    for (char *rest = lines, *group; (group = strsep(&rest, "\n"));) {
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group) continue;
        bool named = strstr(path_format(",%s,", controllers).text,
                            path_format(",%s,", controller).text) != NULL;
        struct path mount = path_format(CGROUPS "/%s", named ? controller : "");
        if (named || !*controllers)
            limit = min_u64(limit, lowest_limit_upward(mount.text, group, limit_of));
    }
    return limit;
}

unsigned machine_threads(void) {
    uint64_t cpus = min_u64(threads_available(), MAX_THREADS);
    return (unsigned)min_u64(cpus, cgroup_limit("cpu", cpu_limit));
}

uint64_t machine_memory(void) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return min_u64(physical, cgroup_limit("memory", memory_limit));
}
