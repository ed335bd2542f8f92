/* What a build will take, before it is run. Sizes are in bytes. */
#pragma once

#include "pipeline/build/state.h"

struct forecast {
    unsigned bits;
    unsigned probes; /* of a query under a covering rule, for a list with the usual depths */
    double rate;
    uint64_t shards, bundle, edge_memory, bloom;
    uint64_t build_memory, least_memory, temporary_disk;
};

xorpack_status forecast_build(const xorpack_builder *builder, uint64_t keys,
                              struct forecast *forecast, xorpack_error *error);
