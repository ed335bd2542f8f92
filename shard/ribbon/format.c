#include "shard/ribbon/probe.h"

static const char *fault(const struct shard *shard) {
    bool possible = shard->last_start % GROUP_SLOTS == 0 && shard->last_start <= LAST_START;
    return possible ? NULL : "impossible last start";
}

static uint64_t size(const struct shard *shard, unsigned bits) {
    return ribbon_bounds_size(bits) + ribbon_slots(shard) / GROUP_SLOTS * bits;
}

static uint64_t offset(uint64_t byte, unsigned bits) {
    (void)bits;
    return byte;
}

static enum probe_shape shape(const struct shard *shards, uint64_t count, unsigned bits) {
    (void)shards;
    (void)count;
    return bits == 8 ? SHAPE_RIBBON_BYTES : SHAPE_RIBBON;
}

/* A probe is 32 bytes wide at most, so AVX-512 has nothing to add. */
static size_t probe_many(const struct filter *filter, const uint64_t *hashes, size_t count,
                         bool *matches) {
    return SCALAR_PICK(ribbon_probe_many)(filter, hashes, count, matches);
}

const struct table_format ribbon_format = {
    .least_bits = 1,
    .since_version = 2,
    .alignment = 64,
    .fault = fault,
    .slots = ribbon_slots,
    .size = size,
    .offset = offset,
    .shape = shape,
    .probe_many = probe_many,
};
