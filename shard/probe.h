/* Asking a filter about hashes. */
#pragma once

#include "shard/packing.h"
#include "shard/shard.h"

/* The shards of a layer, or of one frame of it, over their packed tables. */
struct filter {
    const struct shard *shards;
    const uint8_t *table; /* PACKING_SLACK readable bytes follow it */
    uint64_t shard_mask;  /* with the shift, from a hash to the byte offset of its shard */
    unsigned shard_shift;
    struct fingerprinter fingerprinter;
};

/* A filter of 2^held_bits neighbouring shards, out of a layer's 2^shard_bits. */
static inline struct filter filter_over(const struct shard *shards, unsigned held_bits,
                                        unsigned shard_bits, const uint8_t *table,
                                        struct fingerprinter fingerprinter) {
    return (struct filter){shards, table, (power_of_two(held_bits) - 1) * sizeof *shards,
                           64 - shard_bits - log2_up(sizeof *shards), fingerprinter};
}

ALWAYS_INLINE const struct shard *filter_shard(const struct filter *filter, uint64_t hash) {
    return (const void *)((const char *)filter->shards +
                          (hash >> filter->shard_shift & filter->shard_mask));
}

/* `bits` is the filter's own. Where it is a constant 8, all the bit arithmetic folds away. */
ALWAYS_INLINE uint64_t filter_slot(const uint8_t *table, uint64_t slot, unsigned bits) {
    return __builtin_constant_p(bits) && bits == 8 ? table[slot] : packed_from(table, slot * bits);
}

/* `one_start` promises that no shard has more. */
ALWAYS_INLINE bool filter_matches(const struct filter *filter, unsigned bits, bool one_start,
                                  uint64_t hash) {
    const struct shard *shard = filter_shard(filter, hash);
    uint64_t length = shard->segment_length;
    struct edge offsets =
        offsets_of(hash, shard_word(shard), length, one_start ? 1 : shard->starts, true);
    uint64_t segment = shard->first_slot + offsets.start * length;
    uint64_t sum =
        fingerprint_of((struct fingerprinter){filter->fingerprinter.multiplier, bits}, hash);
    if (__builtin_constant_p(bits) && bits == 8) {
        const uint8_t *first = filter->table + segment, *second = first + length,
                      *third = second + length;
        return (uint8_t)sum ==
               (first[offsets.slot[0]] ^ second[offsets.slot[1]] ^ third[offsets.slot[2]]);
    }
    for (int i = 0; i < 3; i++, segment += length)
        sum ^= filter_slot(filter->table, segment + offsets.slot[i], bits);
    return !low_bits(sum, bits);
}

/* The same answers for many hashes, several times faster. Returns how many match. */
KERNEL_DECLARE(size_t, probe_many, const struct filter *filter, const uint64_t *hashes,
               size_t count, bool *matches);
