/* Where a hash lives: its shard, its three slots and its fingerprint.
 *
 * A hash is in the filter when the three slots xor to the fingerprint. Builder and reader both
 * take their arithmetic from here.
 */
#pragma once

#include "shard/bytes.h"
#include "shard/cpu/cpu.h"

enum { MIN_BITS = 4, MAX_BITS = 32 };

/* A key has one slot in each of three consecutive segments, and `starts` segments can be the first.
 * With one start this is the xor filter, with many the binary fuse filter. */
struct shard {
    uint64_t first_slot;
    uint32_t seed;           /* odd */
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

/* The same for a fraction in the top half of a word: returns the choice and leaves the next. */
static inline uint64_t scale_wide(uint64_t *fraction, uint64_t range) {
#ifdef __BMI2__ /* gcc spends more moves on a 128-bit product than the multiply saves */
    uint64_t choice;
    __asm__("mulx %1, %1, %0" : "=r"(choice), "+r"(*fraction) : "d"(range));
    return choice;
#else
    __uint128_t product = (__uint128_t)*fraction * range;
    *fraction = (uint64_t)product;
    return (uint64_t)(product >> 64);
#endif
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a shard's fields are read as one word");

/* Seed, segment length and starts as one word, which is also the shard's multiplier: single queries
 * are faster for every instruction that they do without. */
static inline uint64_t shard_word(const struct shard *shard) {
    return load_le((const char *)shard + offsetof(struct shard, seed), 8);
}

/* A hash's offset in each of its three segments, and the first of those. The multiply spreads the
 * low bits, which differ, over the prefix, which a shard's keys share. Outside vector code, `wide`
 * multiplies give the same numbers in fewer instructions. */
ALWAYS_INLINE struct edge offsets_of(uint64_t hash, uint64_t word, uint64_t length, uint64_t starts,
                                     bool wide) {
    uint64_t mixed = hash * word;
    uint64_t start = scale(mixed >> 32, starts), second = scale(mixed, length);
    struct edge offsets = {start >> 32,
                           {scale(start, length) >> 32, second >> 32, scale(second, length) >> 32}};
    if (!wide) return offsets;
    uint64_t fraction = mixed << 32;
    offsets.slot[1] = scale_wide(&fraction, length);
    offsets.slot[2] = scale_wide(&fraction, length);
    return offsets;
}

ALWAYS_INLINE struct edge shard_edge(const struct shard *shard, uint64_t hash) {
    uint64_t word = shard_word(shard), length = word >> 32 & 0xffff;
    struct edge edge = offsets_of(hash, word, length, word >> 48, false);
    uint64_t base = scale(edge.start, length);
    for (uint64_t i = 0; i < 3; i++) edge.slot[i] += base + i * length;
    return edge;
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
