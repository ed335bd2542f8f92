/* Asking a filter about hashes. */
#pragma once

#include "shard/packing.h"
#include "shard/shard.h"

/* The shards of a layer, or of one frame of it, over their packed tables. */
struct filter {
    const struct shard *shards;
    const uint8_t *table; /* PACKING_SLACK readable bytes follow it */
    uint64_t shard_mask;  /* the number of shards here, less one */
    unsigned shard_shift;
    struct fingerprinter fingerprinter;
};

/* A filter of 2^held_bits neighbouring shards, out of a layer's 2^shard_bits. */
static inline struct filter filter_over(const struct shard *shards, unsigned held_bits,
                                        unsigned shard_bits, const uint8_t *table,
                                        struct fingerprinter fingerprinter) {
    return (struct filter){shards, table, power_of_two(held_bits) - 1, (64 - shard_bits) % 64,
                           fingerprinter};
}

ALWAYS_INLINE const struct shard *filter_shard(const struct filter *filter, uint64_t hash) {
    return &filter->shards[hash >> filter->shard_shift & filter->shard_mask];
}

/* `bits` is the filter's own. Where it is a constant 8, all the bit arithmetic folds away. */
ALWAYS_INLINE uint64_t filter_slot(const uint8_t *table, uint64_t slot, unsigned bits) {
    return __builtin_constant_p(bits) && bits == 8 ? table[slot] : packed_from(table, slot * bits);
}

ALWAYS_INLINE bool filter_matches(const struct filter *filter, unsigned bits, uint64_t hash) {
    const struct shard *shard = filter_shard(filter, hash);
    struct edge edge = shard_edge(shard, hash);
    uint64_t sum =
        fingerprint_of((struct fingerprinter){filter->fingerprinter.multiplier, bits}, hash);
    for (int i = 0; i < 3; i++)
        sum ^= filter_slot(filter->table, shard->first_slot + edge.slot[i], bits);
    return !low_bits(sum, bits);
}

/* The same answers for many hashes, several times faster. Returns how many match. */
KERNEL_DECLARE(size_t, probe_many, const struct filter *filter, const uint64_t *hashes,
               size_t count, bool *matches);
