/* Ranges of hashes. */
#pragma once

#include "shard/bytes.h"

/* From `first` to `last`, or none if first > last. */
struct hash_range {
    uint64_t first, last;
};

#define EVERY_HASH ((struct hash_range){0, UINT64_MAX})

/* The hashes whose first `bits` bits, 0 to 32 of them, are at least `first` and less than `end`. */
static inline struct hash_range range_of_prefixes(uint64_t first, uint64_t end, unsigned bits) {
    if (first >= end) return (struct hash_range){1, 0};
    return (struct hash_range){first << (32 - bits) << 32, (end << (32 - bits) << 32) - 1};
}

static inline struct hash_range range_within(struct hash_range a, struct hash_range b) {
    return (struct hash_range){max_u64(a.first, b.first), min_u64(a.last, b.last)};
}

static inline bool range_is_empty(struct hash_range range) { return range.first > range.last; }

static inline bool range_holds(struct hash_range outer, struct hash_range inner) {
    return outer.first <= inner.first && inner.last <= outer.last;
}

/* Its part of all hashes, from 0 to 1. */
static inline double range_share(struct hash_range range) {
    return range_is_empty(range) ? 0 : ((double)(range.last - range.first) + 1) * 0x1p-64;
}

/* The shortest prefix at whose boundaries the range starts and ends. */
static inline unsigned range_boundary_bits(struct hash_range range) {
    uint64_t ends = range.first | (range.last + 1);
    return range_is_empty(range) || !ends ? 0 : 64 - (unsigned)__builtin_ctzll(ends);
}
