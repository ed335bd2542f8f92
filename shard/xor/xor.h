/* The xor and fuse layouts. A hash is in the filter when its three slots xor to its fingerprint.
 *
 * It has one slot in each of three consecutive segments, and `starts` segments can be the first.
 * With one start this is the xor filter, with many the binary fuse filter. A segment's length is a
 * multiple of 8, so that a table is whole bytes at any width. A shard's offset is in slots.
 */
#pragma once

#include "shard/kind.h"

extern const struct table_format xor_format;
extern const struct table_solver xor_solver;

struct edge {
    uint64_t start;   /* the first of the three segments */
    uint64_t slot[3]; /* counted from the shard's first slot */
};

static inline uint64_t xor_slots(const struct shard *shard) {
    return (shard->starts + UINT64_C(2)) * shard->segment_length;
}

/* What `scale` does, for a fraction in the top half of a word. Returns the choice, and leaves the
 * next fraction. */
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
