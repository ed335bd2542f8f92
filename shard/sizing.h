/* How many shards a set gets, and how many slots a shard. Integers only: every machine agrees. */
#pragma once

#include "shard/shard.h"

enum layout { LAYOUT_XOR, LAYOUT_FUSE, LAYOUTS };

enum {
    MAX_SHARD_BITS = 28,
    MAX_SHARD_KEYS = 1 << 24, /* the peeler numbers keys in 24 bits */
    MAX_ATTEMPTS = 100,
    DEFAULT_ATTEMPTS = 40,
};

/* Everything but the keys that decides a layer's bytes. */
struct recipe {
    enum layout layout;
    unsigned bits;
    uint32_t layer_seed;
    unsigned slots_per_1000_keys; /* 0 for what the layout needs */
    unsigned max_attempts;
};

unsigned sizing_shard_bits(enum layout layout, uint64_t keys);
unsigned sizing_frame_bits(enum layout layout, unsigned shard_bits);

/* Seed and geometry of an attempt, counted from 0. */
struct shard sizing_shard(const struct recipe *recipe, uint64_t keys, unsigned attempt);
