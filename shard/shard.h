/* What every kind of table has: a shard's entry, a hash's fingerprint, and the arithmetic for them.
 * Builder and reader both take these from here. */
#pragma once

#include "shard/bytes.h"
#include "shard/cpu/cpu.h"

enum { MIN_BITS = 4 /* of every layout; some go lower: see table_least_bits */, MAX_BITS = 32 };

/* Plain data. All else that a shard needs is in its table. */
struct shard {
    uint64_t offset; /* of its table, in a unit of the layout's choice: see shard_place */
    uint32_t seed;   /* odd */
    union {
        uint32_t geometry; /* as a file stores it */
        struct {           /* xor and fuse */
            uint16_t segment_length, starts;
        };
        uint32_t last_start; /* ribbon */
    };
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a shard's fields are read as one word");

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

/* Scales the low half of `fraction` to a range: the top half of the result is the choice, and the
 * low half is a fraction for the next one. Every vector unit has this 32-bit multiply. */
static inline uint64_t scale(uint64_t fraction, uint64_t range) {
    return (uint64_t)(uint32_t)fraction * (uint32_t)range;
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
