/* Asking an xor or fuse filter about hashes. */
#pragma once

#include "shard/xor/xor.h"

/* For a table of bytes: zero if the hash matches. `one_start` promises that no shard has more. */
ALWAYS_INLINE uint8_t xor_byte_difference(const struct filter *filter, bool one_start,
                                          uint64_t hash) {
    const struct shard *shard = filter_shard(filter, hash);
    uint64_t length = shard->segment_length;
    struct edge offsets =
        offsets_of(hash, shard_word(shard), length, one_start ? 1 : shard->starts, true);
    const uint8_t *first = filter->table + shard->offset + offsets.start * length;
    const uint8_t *second = first + length, *third = second + length;
    uint64_t wanted =
        fingerprint_of((struct fingerprinter){filter->fingerprinter.multiplier, 8}, hash);
    return (uint8_t)wanted ^ first[offsets.slot[0]] ^ second[offsets.slot[1]] ^
           third[offsets.slot[2]];
}

/* `bits` is the filter's own, and may be a constant. */
ALWAYS_INLINE bool xor_matches(const struct filter *filter, unsigned bits, bool one_start,
                               uint64_t hash) {
    if (__builtin_constant_p(bits) && bits == 8)
        return !xor_byte_difference(filter, one_start, hash);
    const struct shard *shard = filter_shard(filter, hash);
    uint64_t length = shard->segment_length;
    struct edge offsets =
        offsets_of(hash, shard_word(shard), length, one_start ? 1 : shard->starts, true);
    uint64_t segment = shard->offset + offsets.start * length;
    uint64_t sum =
        fingerprint_of((struct fingerprinter){filter->fingerprinter.multiplier, bits}, hash);
    sum ^= packed_from(filter->table, (segment + offsets.slot[0]) * bits);
    sum ^= packed_from(filter->table, (segment + length + offsets.slot[1]) * bits);
    sum ^= packed_from(filter->table, (segment + 2 * length + offsets.slot[2]) * bits);
    return !low_bits(sum, bits);
}

KERNEL_DECLARE(size_t, xor_probe_many, const struct filter *filter, const uint64_t *hashes,
               size_t count, bool *matches);
