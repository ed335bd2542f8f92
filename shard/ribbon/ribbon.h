/* The ribbon layout. A hash is one equation over GF(2): of the 64 slots from its start, those that
 * its coefficients pick xor to its fingerprint.
 *
 * A shard's hashes fall into buckets, and each bucket's starts lie between two bounds. A start
 * depends on the bucket's length, so the length is also a seed: the solver takes the first that
 * works, which leaves almost no slot spare.
 *
 * A table is the bounds, 16 bits each, and then one band for every eight bits of a slot. Starts are
 * multiples of 8, and a band has, for each such group of eight slots, one byte for each of its
 * bits. So a probe of a full band reads 64 adjacent bytes, and a stranger seldom needs a second.
 * A shard's offset is in bytes.
 */
#pragma once

#include "shard/kind.h"

extern const struct table_format ribbon_format;
extern const struct table_solver ribbon_solver;

enum {
    RIBBON_WIDTH = 64,
    GROUP_SLOTS = 8,
    BAND_BITS = 8,
    MOST_BUCKETS = 31,
    LAST_START = 65536 - GROUP_SLOTS,
};

/* Where slots are narrow, a bound costs more than the slots that it saves. */
static inline unsigned ribbon_buckets(unsigned bits) { return bits < 4 ? 15 : MOST_BUCKETS; }

static inline size_t ribbon_bounds_size(unsigned bits) {
    return (ribbon_buckets(bits) + 1) * sizeof(uint16_t);
}

static inline uint64_t ribbon_slots(const struct shard *shard) {
    return (uint64_t)shard->last_start + RIBBON_WIDTH;
}

/* By the low half of the hash, which no shard's prefix reaches. */
static inline uint32_t ribbon_bucket(uint64_t hash, unsigned bits) {
    return (uint32_t)(scale(hash, ribbon_buckets(bits)) >> 32);
}

/* Never zero, or the hash 0 could not be made a stranger. */
static inline uint64_t ribbon_coefficients(uint32_t seed, uint64_t hash) { return hash * seed | 1; }

/* From the half of the fingerprint's product that no fingerprint uses. The coefficients' own bits
 * would not do: the equations of one start would then have some in common. */
static inline uint32_t ribbon_fraction(struct fingerprinter fingerprinter, uint32_t seed,
                                       uint64_t hash) {
    return (uint32_t)(hash * fingerprinter.multiplier) * seed;
}

/* How far past its bucket's first bound a hash starts, before that is rounded down to a group. */
static inline uint32_t ribbon_distance(uint32_t fraction, uint32_t length) {
    uint32_t mixed = fraction * length;
    return (uint32_t)(scale(mixed, length) >> 32);
}

/* The bytes that a group takes in the band that starts at bit `first` of a slot. */
static inline unsigned ribbon_band_bits(unsigned bits, unsigned first) {
    return bits - first < BAND_BITS ? bits - first : BAND_BITS;
}

/* Where those bytes are, counted from the end of the bounds. Every band before is full. */
static inline uint64_t ribbon_group_offset(uint64_t slots, unsigned bits, unsigned first,
                                           uint64_t group) {
    return first / BAND_BITS * slots + group * ribbon_band_bits(bits, first);
}
