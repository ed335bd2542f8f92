/* What a kind of table must provide. Other code reaches one through table.h and sizing.h.
 *
 * There are two kinds: xor/, which serves the xor and fuse layouts, and ribbon/. Each defines a
 * table_format and a table_solver. They are apart so that a program that only queries links no
 * solver. Sizing uses integers only, so every machine agrees.
 */
#pragma once

#include "shard/filter.h"

enum layout { LAYOUT_XOR, LAYOUT_FUSE, LAYOUT_RIBBON, LAYOUTS };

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
