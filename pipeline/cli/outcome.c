#include "pipeline/cli/outcome.h"

#include <stdlib.h>

struct source_totals outcome_members(const struct outcome *outcome) {
    struct source_totals sum = {0};
    for (size_t i = 0; i < outcome->feeds->count; i++) {
        const struct feed *feed = outcome->feeds->items[i];
        if (feed->list != LIST_MEMBERS) continue;
        sum.keys += feed->totals.keys;
        sum.empty += feed->totals.empty;
        sum.skipped += feed->totals.skipped;
        sum.bad += feed->totals.bad;
    }
    return sum;
}

void outcome_each_failure(const struct outcome *outcome,
                          void (*take)(void *context, const xorpack_failed_attempt *attempts,
                                       size_t count),
                          void *context) {
    const xorpack_failed_attempt *attempts = NULL;
    size_t count = outcome->builder ? xorpack_builder_failures(outcome->builder, &attempts) : 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && attempts[end].shard == attempts[first].shard) end++;
        take(context, attempts + first, end - first);
    }
}

/* Not getrusage, whose figure can be that of the process that started us. */
uint64_t peak_memory(void) {
    char status[8192] = "";
    size_t size = sizeof status - 1;
    file_read_start("/proc/self/status", status, &size, NULL);
    const char *field = strstr(status, "VmHWM:");
    return field ? strtoull(field + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}
