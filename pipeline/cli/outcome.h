/* What a run has come to so far, for its report and its summary. */
#pragma once

#include "pipeline/build/feeds.h"

enum written { WROTE_BUNDLE, WROTE_PATCH, WROTE_SNAPSHOT };

struct outcome {
    enum written written;
    const struct feeds *feeds;
    const xorpack_builder *builder; /* NULL until there is one */
    double began;
};

/* The members' totals over all their feeds. */
struct source_totals outcome_members(const struct outcome *outcome);

/* Calls `take` with the attempts of each failed shard. */
void outcome_each_failure(const struct outcome *outcome,
                          void (*take)(void *context, const xorpack_failed_attempt *attempts,
                                       size_t count),
                          void *context);

/* Of this process alone, in bytes. */
uint64_t peak_memory(void);
