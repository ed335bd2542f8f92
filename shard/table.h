/* What a kind of table must provide, and the calls through which all other code reaches one.
 *
 * There are two kinds: xor/, which serves the xor and fuse layouts, and ribbon/. Each defines a
 * table_format and a table_solver. They are apart so that a program that only queries links no
 * solver. Sizing uses integers only, so every machine agrees.
 */
#pragma once

#include "shard/filter.h"

enum layout { LAYOUT_XOR, LAYOUT_FUSE, LAYOUT_RIBBON, LAYOUTS };
extern const char *const layout_names[LAYOUTS];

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
    unsigned slots_per_1000_keys; /* 0 for what the layout needs; a ribbon has no use for it */
    unsigned max_attempts;
};

/* A solver may reorder either array. */
struct shard_keys {
    uint64_t *hashes; /* these must match... */
    size_t count;
    uint64_t *strangers; /* ...and these must not. For a ribbon only, and none is in `hashes` */
    size_t stranger_count;
};

/* All that it takes to read a kind of table. */
struct table_format {
    unsigned least_bits;
    unsigned since_version; /* of the file format */
    unsigned alignment;     /* of a layer's tables in an image */
    bool sparse;            /* packed slots, of which enough are zero for a bundle to leave out */

    /* Why no file may hold this geometry, or NULL. A probe of a shard that passes stays within its
     * table and the PACKING_SLACK after it, whatever the table holds. */
    const char *(*fault)(const struct shard *shard);
    uint64_t (*slots)(const struct shard *shard);
    uint64_t (*size)(const struct shard *shard, unsigned bits);
    uint64_t (*offset)(uint64_t byte, unsigned bits); /* shard->offset for a table at that byte */
    enum probe_shape (*shape)(const struct shard *shards, uint64_t count, unsigned bits);
    size_t (*probe_many)(const struct filter *filter, const uint64_t *hashes, size_t count,
                         bool *matches);
};

/* All that it takes to build one. Here `keys` counts strangers too. */
struct table_solver {
    /* The geometry that an attempt, counted from 0, starts from. Its table will be no larger. */
    struct shard (*plan)(const struct recipe *recipe, uint64_t keys, unsigned attempt);
    struct shard (*typical)(const struct recipe *recipe, uint64_t keys);
    size_t (*scratch_size)(const struct shard *planned, size_t keys);

    /* Returns how many keys are left unsolved. If none, `shard` is final, `table` holds its bytes,
     * and PACKING_SLACK bytes after them may be overwritten. Equal hashes are never solved. The
     * result depends on neither the order of the keys nor the CPU. */
    size_t (*solve)(struct shard *shard, struct fingerprinter fingerprinter, struct shard_keys keys,
                    void *scratch, uint8_t *table);
};

const struct table_format *table_format_of(enum layout layout);
const struct table_solver *table_solver_of(enum layout layout);

static inline unsigned table_least_bits(enum layout layout) {
    return table_format_of(layout)->least_bits;
}

static inline uint64_t shard_table_size(enum layout layout, unsigned bits,
                                        const struct shard *shard) {
    return table_format_of(layout)->size(shard, bits);
}

/* Says that the shard's table starts this many bytes into its filter's. */
static inline void shard_place(enum layout layout, unsigned bits, struct shard *shard,
                               uint64_t byte) {
    shard->offset = table_format_of(layout)->offset(byte, bits);
}

/* A filter of 2^held_bits neighbouring shards, already placed, out of a layer's 2^shard_bits. */
struct filter filter_over(enum layout layout, const struct shard *shards, unsigned held_bits,
                          unsigned shard_bits, const uint8_t *table,
                          struct fingerprinter fingerprinter);

/* Returns how many of the hashes match. Several times faster than asking one at a time. */
static inline size_t filter_probe_many(const struct filter *filter, const uint64_t *hashes,
                                       size_t count, bool *matches) {
    return filter->format->probe_many(filter, hashes, count, matches);
}

/* How many of the hashes match, and faster still if they are all of one shard. */
size_t shard_count_matches(const struct filter *filter, const uint64_t *hashes, size_t count);

/* How a layer of this many keys, strangers included, is cut into shards, and those into frames. */
unsigned sizing_shard_bits(enum layout layout, uint64_t keys);
unsigned sizing_frame_bits(enum layout layout, unsigned shard_bits);

/* The most that shard_build asks for in its first few attempts at a shard of this many keys. */
size_t shard_scratch_size(const struct recipe *recipe, size_t keys);
size_t shard_table_bound(const struct recipe *recipe, size_t keys);

/* Bytes of all the tables of a layer of this many keys, on average. */
uint64_t table_expected_size(const struct recipe *recipe, uint64_t keys);

/* For the smallest ribbons that are exact on `others` listed strangers: the width of the base,
 * which a 1-bit remove layer follows. 0 calls for a 1-bit base alone, with those as its strangers.
 */
unsigned sizing_exact_base_bits(uint64_t members, uint64_t others);
