/* What a build will take, before it is run. Sizes are in bytes. */
#pragma once

#include "pipeline/job.h"

struct forecast {
    double rate;
    uint64_t shards, bundle, edge_memory, build_memory, temporary_disk, bloom;
};

struct forecast forecast_for(const struct recipe *recipe, uint64_t keys,
                             const struct machine *machine);
