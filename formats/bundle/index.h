/* The index that ends a bundle and an image: docs/format.md. */
#pragma once

#include "formats/io/checksum.h"
#include "formats/io/error.h"
#include "formats/io/signature.h"
#include "formats/keys/rule.h"
#include "shard/probe.h"
#include "shard/sizing.h"

enum {
    MAX_LAYERS = 96,
    MAX_FRAME_SHARD_BITS = 3,
    TAIL_OPENING_SIZE = 8, /* a zstd skippable frame's magic and size */
    TRAILER_SIZE = 16,     /* the tail's size and checksum */
};
#define SKIPPABLE_MAGIC UINT32_C(0x184d2a58)

extern const char *const layout_names[LAYOUTS];

enum role {
    ROLE_BASE,
    ROLE_REMOVE, /* opens a cascade that turns some "maybe" into "no" */
    ROLE_ADD,    /* opens a cascade that turns some "no" into "maybe" */
    ROLE_NEXT,   /* the exceptions to the layer before it */
    ROLES,
};

enum index_flag {
    INDEX_PATCH = 1,   /* corrections without their base */
    INDEX_PATCHED = 2, /* a base with a patch applied */
    INDEX_EXCLUDE = 4,
    INDEX_UNIVERSE = 8,
};

/* A run of shards: the unit of compression and of checksums. An image stores the tables as they
 * are. */
struct frame {
    uint64_t table_offset, table_size, table_checksum; /* the offset is among all layers' tables */
    uint64_t stored_offset, stored_size, stored_checksum;
};

struct layer {
    enum role role;
    enum layout layout;
    unsigned bits, shard_bits, frame_bits;
    uint16_t seed;
    struct tally keys;
    struct shard *shards;
    struct frame *frames;
};

struct index {
    enum file_kind kind;
    unsigned flags;
    struct key_rule rule;
    struct tally listed;  /* the distinct hashes that were given as members... */
    struct tally members; /* ...and those of them that were not excluded */
    struct content_id base_id;
    unsigned layer_count;
    struct layer layers[MAX_LAYERS];
    /* Set by index_decode: */
    struct content_id id;
    uint64_t table_size;
};

static inline uint64_t layer_shards(const struct layer *layer) {
    return power_of_two(layer->shard_bits);
}
static inline uint64_t layer_frames(const struct layer *layer) {
    return power_of_two(layer->frame_bits);
}
static inline unsigned layer_run_bits(const struct layer *layer) {
    return layer->shard_bits - layer->frame_bits;
}

/* Gives the layer zeroed shards and frames, which index_free frees. */
bool layer_allocate(struct layer *layer);

/* The filter of one frame over its table. It points into `run`, which this fills. */
struct filter layer_frame_filter(const struct layer *layer, uint64_t frame, const uint8_t *table,
                                 struct shard run[1 << MAX_FRAME_SHARD_BITS]);

/* A frame takes at least this in a bundle, so that a small file cannot demand much memory. */
static inline uint64_t frame_least_stored_size(uint64_t table_size) { return table_size / 64 + 1; }

/* The tail is all that follows the frames: index, seek table and trailer. */
uint64_t index_tail_size(const struct index *index);
void index_encode(const struct index *index, uint8_t *tail);

/* The one validator. The body lies between prelude and tail. Free the index either way. */
xorpack_status index_decode(struct index *index, enum file_kind kind, const uint8_t *tail,
                            uint64_t tail_size, uint64_t body_size, xorpack_error *error);
void index_free(struct index *index);

/* Bytes of the tables and of this index in memory. */
uint64_t index_memory(const struct index *index);

/* How often a layer matches a hash that it does not hold. */
double layer_rate(unsigned bits, uint64_t keys);
void index_describe(const struct index *index, xorpack_info *info);
