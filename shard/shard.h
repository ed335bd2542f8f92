/* Where a hash lives: its shard, its three slots and its fingerprint.
 *
 * A hash is in the filter when the three slots xor to the fingerprint. Builder and reader both
 * take their arithmetic from here.
 */
#pragma once

#include "shard/bytes.h"
#include "shard/cpu.h"

enum { MIN_BITS = 4, MAX_BITS = 32 };

/* A key has one slot in each of three consecutive segments, and `starts` segments can be the first.
 * With one start this is the xor filter, with many the binary fuse filter. */
struct shard {
    uint64_t first_slot;
    uint32_t seed;           /* even, so that the multiplier is odd */
    uint16_t segment_length; /* a multiple of 8, so that a table is whole bytes at any width */
    uint16_t starts;
};

struct edge {
    uint64_t start;   /* the first of the three segments */
    uint64_t slot[3]; /* counted from the shard's first slot */
};

/* A bijection in which every bit depends on every other: SplitMix64's constants. */
static inline uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/* The top `bits` bits of a hash, for 0 to 32 of them. */
static inline uint64_t hash_prefix(uint64_t hash, unsigned bits) {
    return hash >> 32 >> (32 - bits);
}

static inline uint64_t shard_slots(const struct shard *shard) {
    return (shard->starts + UINT64_C(2)) * shard->segment_length;
}

/* Scales the low half of `fraction` to a range: the top half of the result is the choice, and the
 * low half is a fraction for the next one. Every vector unit has this 32-bit multiply. */
static inline uint64_t scale(uint64_t fraction, uint64_t range) {
    return (uint64_t)(uint32_t)fraction * (uint32_t)range;
}

/* The multiply spreads the low bits, which differ, over the prefix, which a shard's keys share. */
ALWAYS_INLINE struct edge edge_of(uint64_t hash, uint64_t seed, uint64_t length, uint64_t starts) {
    uint64_t mixed = hash * (0x9e3779b97f4a7c15 ^ seed);
    uint64_t start = scale(mixed >> 32, starts), base = scale(start >> 32, length);
    uint64_t second = scale(mixed, length);
    return (struct edge){start >> 32,
                         {base + (scale(start, length) >> 32), base + length + (second >> 32),
                          base + 2 * length + (scale(second, length) >> 32)}};
}

ALWAYS_INLINE struct edge shard_edge(const struct shard *shard, uint64_t hash) {
    return edge_of(hash, shard->seed, shard->segment_length, shard->starts);
}

/* What all the shards of a layer have in common. */
struct fingerprinter {
    uint64_t multiplier;
    unsigned bits;
};

static inline struct fingerprinter fingerprinter_for(uint32_t layer_seed, unsigned bits) {
    return (struct fingerprinter){scramble(layer_seed + UINT64_C(1)) | 1, bits};
}

static inline uint64_t fingerprint_of(struct fingerprinter fingerprinter, uint64_t hash) {
    return (hash * fingerprinter.multiplier) >> (64 - fingerprinter.bits);
}
