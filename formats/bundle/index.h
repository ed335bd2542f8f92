/* The index that ends a bundle and an image: docs/format.md. */
#pragma once

#include "formats/io/checksum.h"
#include "formats/io/error.h"
#include "formats/io/signature.h"
#include "formats/keys/rule.h"
#include "shard/sizing.h"

enum {
    FORMAT_VERSION = 2, /* the newest, of bundles and images */
    MAX_LAYERS = 96,
    MAX_FRAME_SHARD_BITS = 3,
    TAIL_OPENING_SIZE = 8, /* a zstd skippable frame's magic and size */
    TRAILER_SIZE = 16,     /* the tail's size and checksum */
};
#define SKIPPABLE_MAGIC UINT32_C(0x184d2a58)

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
    /* Under a rule that covers: */
    uint64_t depths;
    struct text allowed; /* from malloc: index_free frees it */
    unsigned layer_count;
    struct layer layers[MAX_LAYERS];
    struct content_id id; /* set by index_decode */
    uint64_t table_size;  /* set by index_place_tables, and so by index_decode */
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

/* The filter of a whole layer of a decoded index, over the tables of all its layers. */
struct filter layer_filter(const struct layer *layer, const uint8_t *tables);

/* The filter of one frame over its table. It points into `run`, which this fills. */
struct filter layer_frame_filter(const struct layer *layer, uint64_t frame, const uint8_t *table,
                                 struct shard run[1 << MAX_FRAME_SHARD_BITS]);

/* A frame takes at least this in a bundle, so that a small file cannot demand much memory. */
static inline uint64_t frame_least_stored_size(uint64_t table_size) { return table_size / 64 + 1; }

/* The oldest version that has all that the index uses. Its rule and its layers' layouts decide. */
unsigned index_version(const struct index *index);

/* Where the first frame starts: after the prelude, and in an image after any zeros that align it.
 */
uint64_t index_body_offset(const struct index *index);

/* From each frame's table_size, sets its table_offset, and in an image its stored_offset and
 * stored_size. A layer whose layout asks for it is aligned, with zeros before it. So the writer of
 * an image calls this, puts each table at its stored_offset in a file of zeros, and puts the tail
 * at index_body_offset + table_size. A bundle's frames follow its prelude end to end. */
void index_place_tables(struct index *index);

/* The tail is all that follows the frames: index, seek table and trailer. */
uint64_t index_tail_size(const struct index *index);
void index_encode(const struct index *index, uint8_t *tail);

/* The one validator. The body lies between prelude and tail. A rule or layout from a later release
 * gives XORPACK_ERROR_VERSION. Free the index either way. */
xorpack_status index_decode(struct index *index, enum file_kind kind, unsigned version,
                            const uint8_t *tail, uint64_t tail_size, uint64_t body_size,
                            xorpack_error *error);
void index_free(struct index *index);

/* Bytes of the tables and of this index in memory. */
uint64_t index_memory(const struct index *index);

/* How often a layer matches a hash that it does not hold. */
double layer_rate(unsigned bits, uint64_t keys);
void index_describe(const struct index *index, xorpack_info *info);
