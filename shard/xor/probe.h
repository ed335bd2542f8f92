/* Asking an xor or fuse filter about hashes. */
#pragma once

#include "shard/xor/xor.h"

/* `bits` is the filter's own: where it is a constant 8, all the bit arithmetic folds away.
 * `one_start` promises that no shard has more. */
ALWAYS_INLINE bool xor_matches(const struct filter *filter, unsigned bits, bool one_start,
                               uint64_t hash) {
    const struct shard *shard = filter_shard(filter, hash);
    uint64_t length = shard->segment_length;
    struct edge offsets =
        offsets_of(hash, shard_word(shard), length, one_start ? 1 : shard->starts, true);
    uint64_t segment = shard->offset + offsets.start * length;
    uint64_t sum =
        fingerprint_of((struct fingerprinter){filter->fingerprinter.multiplier, bits}, hash);
    if (__builtin_constant_p(bits) && bits == 8) {
        const uint8_t *first = filter->table + segment, *second = first + length,
                      *third = second + length;
        return (uint8_t)sum ==
               (first[offsets.slot[0]] ^ second[offsets.slot[1]] ^ third[offsets.slot[2]]);
    }
    sum ^= packed_from(filter->table, (segment + offsets.slot[0]) * bits);
    sum ^= packed_from(filter->table, (segment + length + offsets.slot[1]) * bits);
    sum ^= packed_from(filter->table, (segment + 2 * length + offsets.slot[2]) * bits);
    return !low_bits(sum, bits);
}

KERNEL_DECLARE(size_t, xor_probe_many, const struct filter *filter, const uint64_t *hashes,
               size_t count, bool *matches);
