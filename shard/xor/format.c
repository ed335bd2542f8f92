#include "shard/xor/probe.h"

static const char *fault(const struct shard *shard) {
    if (!shard->segment_length || shard->segment_length % 8) return "impossible segment length";
    return shard->starts ? NULL : "a shard has fewer than three segments";
}

static uint64_t size(const struct shard *shard, unsigned bits) {
    return xor_slots(shard) / 8 * bits;
}

static uint64_t offset(uint64_t byte, unsigned bits) { return byte / bits * 8; }

static enum probe_shape shape(const struct shard *shards, uint64_t count, unsigned bits) {
    for (uint64_t i = 0; i < count; i++)
        if (shards[i].starts > 1) return bits == 8 ? SHAPE_FUSE_BYTES : SHAPE_FUSE;
    return bits == 8 ? SHAPE_XOR_BYTES : SHAPE_XOR;
}

static size_t probe_many(const struct filter *filter, const uint64_t *hashes, size_t count,
                         bool *matches) {
    return KERNEL_PICK(xor_probe_many)(filter, hashes, count, matches);
}

const struct table_format xor_format = {
    .least_bits = MIN_BITS,
    .since_version = 1,
    .alignment = 1,
    .sparse = true,
    .fault = fault,
    .slots = xor_slots,
    .size = size,
    .offset = offset,
    .shape = shape,
    .probe_many = probe_many,
};
