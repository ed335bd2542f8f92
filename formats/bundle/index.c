#include "formats/bundle/index.h"

#include "formats/bundle/allowed.h"

#include <stdlib.h>

enum {
    HASH_XXH3 = 1,
    HEADER_SIZE = 64,
    COVERING_SIZE = 16, /* what version 2 adds to the header */
    LAYER_SIZE = 24,
    SHARD_SIZE = 8,
    FRAME_SIZE = 8,
    SEEK_SIZE = 16,
};

#define REQUIRE(condition, reason)                                                                 \
    do {                                                                                           \
        if (!(condition)) return error_set(error, XORPACK_ERROR_DAMAGED, "%s", reason);            \
    } while (0)

/* From version 2 on, a later release may add to some lists without taking a new version. */
#define REQUIRE_KNOWN(condition, version, reason)                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return error_set(error, (version) > 1 ? XORPACK_ERROR_VERSION : XORPACK_ERROR_DAMAGED, \
                             "%s", reason);                                                        \
    } while (0)

static unsigned rule_version(xorpack_key_type type) { return type <= XORPACK_KEYS_INT ? 1 : 2; }

unsigned index_version(const struct index *index) {
    uint64_t version = rule_version(index->rule.type);
    for (unsigned i = 0; i < index->layer_count; i++)
        version = max_u64(version, table_format_of(index->layers[i].layout)->since_version);
    return (unsigned)version;
}

static uint64_t fixed_tail_size(unsigned version) {
    return TAIL_OPENING_SIZE + HEADER_SIZE + (version > 1 ? COVERING_SIZE : 0) + TRAILER_SIZE;
}

static uint64_t layer_entries_size(const struct layer *layer) {
    return layer_shards(layer) * SHARD_SIZE + layer_frames(layer) * FRAME_SIZE;
}

static uint64_t seek_table_size(const struct index *index) {
    uint64_t frames = 0;
    for (unsigned i = 0; i < index->layer_count; i++) frames += layer_frames(&index->layers[i]);
    return index->kind == FILE_BUNDLE ? frames * SEEK_SIZE : 0;
}

uint64_t index_tail_size(const struct index *index) {
    uint64_t size =
        fixed_tail_size(index_version(index)) + index->allowed.length + seek_table_size(index);
    for (unsigned i = 0; i < index->layer_count; i++)
        size += LAYER_SIZE + layer_entries_size(&index->layers[i]);
    return size;
}

static void put(uint8_t **at, uint64_t value, size_t size) {
    store_le(*at, value, size);
    *at += size;
}

static uint64_t take(const uint8_t **at, size_t size) {
    *at += size;
    return load_le(*at - size, size);
}

static void put_tally(uint8_t **at, struct tally tally) {
    put(at, tally.count, 8);
    put(at, tally.sum, 8);
}

static struct tally take_tally(const uint8_t **at) {
    uint64_t count = take(at, 8);
    return (struct tally){count, take(at, 8)};
}

static void encode_header(const struct index *index, uint8_t **at) {
    put(at, HASH_XXH3, 1);
    put(at, index->rule.type, 1);
    put(at, index->rule.digest_length, 1);
    put(at, index->flags, 1);
    put(at, index->layer_count, 4);
    put(at, index->rule.seed, 8);
    put_tally(at, index->listed);
    put_tally(at, index->members);
    *at = mempcpy(*at, &index->base_id, sizeof index->base_id);
    if (index_version(index) == 1) return;
    put(at, index->depths, 8);
    put(at, index->allowed.length, 8);
}

static xorpack_status decode_header(struct index *index, unsigned version, const uint8_t **at,
                                    xorpack_error *error) {
    REQUIRE_KNOWN(take(at, 1) == HASH_XXH3, version, "unknown hash function");
    index->rule.type = (xorpack_key_type)take(at, 1);
    index->rule.digest_length = (unsigned)take(at, 1);
    index->flags = (unsigned)take(at, 1);
    uint64_t layer_count = take(at, 4);
    index->rule.seed = take(at, 8);
    index->listed = take_tally(at);
    index->members = take_tally(at);
    memcpy(&index->base_id, *at, sizeof index->base_id);
    *at += sizeof index->base_id;
    if (version > 1) {
        index->depths = take(at, 8);
        index->allowed.length = take(at, 8);
    }

    const unsigned either_patch = INDEX_PATCH | INDEX_PATCHED;
    bool hex = index->rule.type == XORPACK_KEYS_HEX;
    bool names_base = memcmp(&index->base_id, &(struct content_id){0}, sizeof index->base_id) != 0;
    REQUIRE(index->rule.type >= XORPACK_KEYS_TEXT, "unknown key rule");
    REQUIRE_KNOWN((unsigned)index->rule.type < KEY_TYPES &&
                      rule_version(index->rule.type) <= version,
                  version, "unknown key rule");
    REQUIRE(cover_depths_valid(index->rule.type, index->depths),
            "the depths do not suit the key rule");
    REQUIRE(index->rule.digest_length <= (hex ? MAX_DIGEST : 0),
            "the digest length does not suit the key rule");
    REQUIRE(!hex || index->rule.digest_length || !index->listed.count,
            "hex keys without a digest length");
    REQUIRE_KNOWN(index->flags < 2 * INDEX_UNIVERSE, version, "unknown flags");
    REQUIRE((index->flags & either_patch) != either_patch, "unknown flags");
    REQUIRE(index->kind == FILE_BUNDLE || !(index->flags & INDEX_PATCH),
            "an image cannot be a patch");
    REQUIRE(names_base == !!(index->flags & either_patch), "the base id does not suit the flags");
    REQUIRE(index->flags & INDEX_EXCLUDE ? index->members.count <= index->listed.count
                                         : tally_equal(index->members, index->listed),
            "the members are not the listed keys less those excluded");
    REQUIRE(layer_count <= MAX_LAYERS && (layer_count || index->flags & INDEX_PATCH),
            "impossible number of layers");
    index->layer_count = (unsigned)layer_count;
    return XORPACK_OK;
}

static void encode_layer(const struct layer *layer, uint8_t **at) {
    put(at, layer->role, 1);
    put(at, layer->layout, 1);
    put(at, layer->bits, 1);
    put(at, layer->shard_bits, 1);
    put(at, layer->frame_bits, 2);
    put(at, layer->seed, 2);
    put_tally(at, layer->keys);
}

static xorpack_status decode_layer(struct index *index, unsigned version, unsigned number,
                                   const uint8_t **at, xorpack_error *error) {
    struct layer *layer = &index->layers[number];
    layer->role = (enum role)take(at, 1);
    layer->layout = (enum layout)take(at, 1);
    layer->bits = (unsigned)take(at, 1);
    layer->shard_bits = (unsigned)take(at, 1);
    layer->frame_bits = (unsigned)take(at, 2);
    layer->seed = (uint16_t)take(at, 2);
    layer->keys = take_tally(at);

    bool base = !number && !(index->flags & INDEX_PATCH);
    REQUIRE(layer->role < ROLES && (layer->role == ROLE_BASE) == base,
            "a layer's role does not suit its place");
    REQUIRE(layer->role != ROLE_NEXT || (number && layer[-1].role != ROLE_BASE),
            "a layer continues no cascade");
    REQUIRE_KNOWN(layer->layout < LAYOUTS &&
                      table_format_of(layer->layout)->since_version <= version,
                  version, "unknown layout");
    REQUIRE(layer->bits >= table_least_bits(layer->layout) && layer->bits <= MAX_BITS,
            "impossible fingerprint width");
    REQUIRE(layer->shard_bits <= MAX_SHARD_BITS, "too many shards");
    REQUIRE(layer->frame_bits <= layer->shard_bits && layer_run_bits(layer) <= MAX_FRAME_SHARD_BITS,
            "the frames do not suit the shards");
    REQUIRE(layer->keys.count || base, "an empty correction layer");
    REQUIRE(layer->keys.count || !layer->keys.sum, "an empty layer with a sum");
    REQUIRE(!base || index->flags & INDEX_PATCHED || tally_equal(layer->keys, index->members),
            "the base layer does not hold the members");
    return XORPACK_OK;
}

static void encode_entries(const struct layer *layer, uint8_t **at) {
    for (const struct shard *shard = layer->shards; shard < layer->shards + layer_shards(layer);
         shard++) {
        put(at, shard->seed, 4);
        put(at, shard->geometry, 4);
    }
    for (uint64_t i = 0; i < layer_frames(layer); i++) put(at, layer->frames[i].table_checksum, 8);
}

/* Offsets are not stored but summed, so tables cannot overlap or leave gaps. */
static xorpack_status decode_entries(struct index *index, struct layer *layer, const uint8_t **at,
                                     uint64_t body_size, xorpack_error *error) {
    if (!layer_allocate(layer)) return error_no_memory(error);
    const struct table_format *format = table_format_of(layer->layout);
    uint64_t slots = 0, used = 0;
    for (uint64_t i = 0; i < layer_shards(layer); i++) {
        struct shard *shard = &layer->shards[i];
        shard_place(layer->layout, layer->bits, shard, used);
        shard->seed = (uint32_t)take(at, 4);
        shard->geometry = (uint32_t)take(at, 4);
        REQUIRE(shard->seed % 2, "a shard's seed is even");
        REQUIRE(!format->fault(shard), format->fault(shard));
        slots += format->slots(shard);
        uint64_t size = format->size(shard, layer->bits);
        used += size;
        layer->frames[i >> layer_run_bits(layer)].table_size += size;
        index->table_size += size;
        REQUIRE(index->table_size / 64 <= body_size, "the tables are too large for the file");
    }
    REQUIRE(layer->keys.count <= slots, "a layer has more keys than slots");
    for (uint64_t i = 0; i < layer_frames(layer); i++)
        layer->frames[i].table_checksum = take(at, 8);
    return XORPACK_OK;
}

/* Its length is known to fit the tail. */
static xorpack_status decode_allowed(struct index *index, const uint8_t **at,
                                     xorpack_error *error) {
    if (!index->allowed.length) return XORPACK_OK;
    char *bytes = malloc(index->allowed.length);
    if (!bytes) return error_no_memory(error);
    index->allowed.bytes = memcpy(bytes, *at, index->allowed.length);
    *at += index->allowed.length;
    REQUIRE(allowed_valid(index->rule.type, index->allowed), "the allow table is malformed");
    return XORPACK_OK;
}

static xorpack_status decode_seek_table(struct index *index, const uint8_t **at, uint64_t body_size,
                                        xorpack_error *error) {
    const bool bundle = index->kind == FILE_BUNDLE;
    uint64_t end = PRELUDE_SIZE, body_end = PRELUDE_SIZE + body_size;
    for (struct layer *layer = index->layers; layer < index->layers + index->layer_count; layer++)
        for (struct frame *frame = layer->frames; frame < layer->frames + layer_frames(layer);
             frame++) {
            if (bundle) {
                frame->stored_offset = end;
                frame->stored_size = take(at, 8);
            }
            frame->stored_checksum = bundle ? take(at, 8) : frame->table_checksum;
            REQUIRE(frame->stored_offset <= body_end &&
                        frame->stored_size <= body_end - frame->stored_offset,
                    "a frame runs past the index");
            REQUIRE(frame->stored_size >= frame_least_stored_size(frame->table_size),
                    "a frame is too small for its table");
            end = frame->stored_offset + frame->stored_size;
        }
    REQUIRE(end == body_end, "bytes that belong to no frame");
    return XORPACK_OK;
}

void index_encode(const struct index *index, uint8_t *tail) {
    const struct layer *end = index->layers + index->layer_count;
    uint64_t size = index_tail_size(index);
    uint8_t *at = tail;
    put(&at, SKIPPABLE_MAGIC, 4);
    put(&at, size - TAIL_OPENING_SIZE, 4);
    encode_header(index, &at);
    for (const struct layer *layer = index->layers; layer < end; layer++) encode_layer(layer, &at);
    for (const struct layer *layer = index->layers; layer < end; layer++)
        encode_entries(layer, &at);
    if (index->allowed.length) at = mempcpy(at, index->allowed.bytes, index->allowed.length);
    for (const struct layer *layer = index->layers; index->kind == FILE_BUNDLE && layer < end;
         layer++)
        for (uint64_t i = 0; i < layer_frames(layer); i++) {
            put(&at, layer->frames[i].stored_size, 8);
            put(&at, layer->frames[i].stored_checksum, 8);
        }
    put(&at, size, 8);
    put(&at, checksum(tail, size - 8), 8);
}

xorpack_status index_decode(struct index *index, enum file_kind kind, unsigned version,
                            const uint8_t *tail, uint64_t tail_size, uint64_t body_size,
                            xorpack_error *error) {
    const uint64_t fixed_size = fixed_tail_size(version);
    *index = (struct index){.kind = kind};
    REQUIRE(tail_size >= fixed_size, "the index is too short");
    REQUIRE(checksum(tail, tail_size - 8) == load_le(tail + tail_size - 8, 8),
            "the index fails its checksum");

    const uint8_t *first = tail + TAIL_OPENING_SIZE, *at = first;
    TRY(decode_header(index, version, &at, error));
    REQUIRE(index->layer_count <= (tail_size - fixed_size) / LAYER_SIZE,
            "the index is too short for its layers");
    for (unsigned i = 0; i < index->layer_count; i++)
        TRY(decode_layer(index, version, i, &at, error));
    REQUIRE(index_version(index) == version, "its version is later than its contents need");
    REQUIRE(index->allowed.length < tail_size && index_tail_size(index) == tail_size,
            "the index has the wrong size for its shards");
    for (unsigned i = 0; i < index->layer_count; i++)
        TRY(decode_entries(index, &index->layers[i], &at, body_size, error));
    TRY(decode_allowed(index, &at, error));
    index->id = content_id_of(first, (size_t)(at - first));
    index_place_tables(index);
    return decode_seek_table(index, &at, body_size, error);
}
