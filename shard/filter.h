/* The shards of a layer, or of one frame of it, over their tables. */
#pragma once

#include "shard/packing.h"
#include "shard/shard.h"

/* The cases that a single probe has code for: see probe.h. Those of bytes are 8 bits wide. */
enum probe_shape {
    SHAPE_XOR_BYTES,
    SHAPE_XOR,
    SHAPE_FUSE_BYTES,
    SHAPE_FUSE,
    SHAPE_RIBBON_BYTES,
    SHAPE_RIBBON,
    SHAPES,
};

struct filter {
    const struct shard *shards;
    const uint8_t *table; /* PACKING_SLACK readable bytes follow it */
    uint64_t shard_mask;  /* with the shift, from a hash to the byte offset of its shard */
    unsigned shard_shift;
    enum probe_shape shape;
    struct fingerprinter fingerprinter;
    const struct table_format *format;
    bool cached; /* so small that a prefetch costs more than it saves */
};

ALWAYS_INLINE const struct shard *filter_shard(const struct filter *filter, uint64_t hash) {
    return (const void *)((const char *)filter->shards +
                          (hash >> filter->shard_shift & filter->shard_mask));
}
