#include "formats/bundle/index.h"

enum {
    HASH_XXH3 = 1,
    HEADER_SIZE = 64,
    LAYER_SIZE = 24,
    SHARD_SIZE = 8,
    FRAME_SIZE = 8,
    SEEK_SIZE = 16,
};

#define REQUIRE(condition, reason)                                                                 \
    do {                                                                                           \
        if (!(condition)) return error_set(error, XORPACK_ERROR_DAMAGED, "%s", reason);            \
    } while (0)

static uint64_t layer_entries_size(const struct layer *layer) {
    return layer_shards(layer) * SHARD_SIZE + layer_frames(layer) * FRAME_SIZE;
}

static uint64_t seek_table_size(const struct index *index) {
    uint64_t frames = 0;
    for (unsigned i = 0; i < index->layer_count; i++) frames += layer_frames(&index->layers[i]);
    return index->kind == FILE_BUNDLE ? frames * SEEK_SIZE : 0;
}

uint64_t index_tail_size(const struct index *index) {
    uint64_t size = TAIL_OPENING_SIZE + HEADER_SIZE + seek_table_size(index) + TRAILER_SIZE;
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
}

static xorpack_status decode_header(struct index *index, const uint8_t **at, xorpack_error *error) {
    REQUIRE(take(at, 1) == HASH_XXH3, "unknown hash function");
    index->rule.type = (xorpack_key_type)take(at, 1);
    index->rule.digest_length = (unsigned)take(at, 1);
    index->flags = (unsigned)take(at, 1);
    uint64_t layer_count = take(at, 4);
    index->rule.seed = take(at, 8);
    index->listed = take_tally(at);
    index->members = take_tally(at);
    memcpy(&index->base_id, *at, sizeof index->base_id);
    *at += sizeof index->base_id;

    const unsigned either_patch = INDEX_PATCH | INDEX_PATCHED;
    bool hex = index->rule.type == XORPACK_KEYS_HEX;
    bool names_base = memcmp(&index->base_id, &(struct content_id){0}, sizeof index->base_id) != 0;
    REQUIRE(index->rule.type >= XORPACK_KEYS_TEXT && index->rule.type <= XORPACK_KEYS_INT,
            "unknown key rule");
    REQUIRE(index->rule.digest_length <= (hex ? MAX_DIGEST : 0),
            "the digest length does not suit the key rule");
    REQUIRE(!hex || index->rule.digest_length || !index->listed.count,
            "hex keys without a digest length");
    REQUIRE(index->flags < 2 * INDEX_UNIVERSE && (index->flags & either_patch) != either_patch,
            "unknown flags");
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

static xorpack_status decode_layer(struct index *index, unsigned number, const uint8_t **at,
                                   xorpack_error *error) {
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
    REQUIRE(layer->layout < LAYOUTS, "unknown layout");
    REQUIRE(layer->bits >= MIN_BITS && layer->bits <= MAX_BITS, "impossible fingerprint width");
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
        put(at, shard->segment_length, 2);
        put(at, shard->starts, 2);
    }
    for (uint64_t i = 0; i < layer_frames(layer); i++) put(at, layer->frames[i].table_checksum, 8);
}

/* Offsets are not stored but summed, so tables cannot overlap or leave gaps. */
static xorpack_status decode_entries(struct index *index, struct layer *layer, const uint8_t **at,
                                     uint64_t body_size, xorpack_error *error) {
    if (!layer_allocate(layer)) return error_no_memory(error);
    uint64_t slots = 0;
    for (uint64_t i = 0; i < layer_shards(layer); i++) {
        struct shard *shard = &layer->shards[i];
        shard->first_slot = slots;
        shard->seed = (uint32_t)take(at, 4);
        shard->segment_length = (uint16_t)take(at, 2);
        shard->starts = (uint16_t)take(at, 2);
        REQUIRE(shard->seed % 2, "a shard's seed is even");
        REQUIRE(shard->segment_length && shard->segment_length % 8 == 0,
                "impossible segment length");
        REQUIRE(shard->starts, "a shard has fewer than three segments");
        slots += shard_slots(shard);
        uint64_t size = shard_slots(shard) / 8 * layer->bits;
        layer->frames[i >> layer_run_bits(layer)].table_size += size;
        REQUIRE((index->table_size += size) / 64 <= body_size,
                "the tables are too large for the file");
    }
    REQUIRE(layer->keys.count <= slots, "a layer has more keys than slots");
    for (uint64_t i = 0; i < layer_frames(layer); i++)
        layer->frames[i].table_checksum = take(at, 8);
    return XORPACK_OK;
}

static xorpack_status decode_seek_table(struct index *index, const uint8_t **at, uint64_t body_size,
                                        xorpack_error *error) {
    uint64_t table_offset = 0, used = 0;
    for (struct layer *layer = index->layers; layer < index->layers + index->layer_count; layer++)
        for (struct frame *frame = layer->frames; frame < layer->frames + layer_frames(layer);
             frame++) {
            frame->table_offset = table_offset;
            frame->stored_offset = PRELUDE_SIZE + used;
            frame->stored_size = index->kind == FILE_BUNDLE ? take(at, 8) : frame->table_size;
            frame->stored_checksum =
                index->kind == FILE_BUNDLE ? take(at, 8) : frame->table_checksum;
            REQUIRE(frame->stored_size <= body_size - used, "a frame runs past the index");
            REQUIRE(frame->stored_size >= frame_least_stored_size(frame->table_size),
                    "a frame is too small for its table");
            table_offset += frame->table_size;
            used += frame->stored_size;
        }
    REQUIRE(used == body_size, "bytes that belong to no frame");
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
    for (const struct layer *layer = index->layers; index->kind == FILE_BUNDLE && layer < end;
         layer++)
        for (uint64_t i = 0; i < layer_frames(layer); i++) {
            put(&at, layer->frames[i].stored_size, 8);
            put(&at, layer->frames[i].stored_checksum, 8);
        }
    put(&at, size, 8);
    put(&at, checksum(tail, size - 8), 8);
}

xorpack_status index_decode(struct index *index, enum file_kind kind, const uint8_t *tail,
                            uint64_t tail_size, uint64_t body_size, xorpack_error *error) {
    const uint64_t fixed_size = TAIL_OPENING_SIZE + HEADER_SIZE + TRAILER_SIZE;
    *index = (struct index){.kind = kind};
    REQUIRE(tail_size >= fixed_size, "the index is too short");
    REQUIRE(checksum(tail, tail_size - 8) == load_le(tail + tail_size - 8, 8),
            "the index fails its checksum");

    const uint8_t *first = tail + TAIL_OPENING_SIZE, *at = first;
    TRY(decode_header(index, &at, error));
    REQUIRE(index->layer_count <= (tail_size - fixed_size) / LAYER_SIZE,
            "the index is too short for its layers");
    for (unsigned i = 0; i < index->layer_count; i++) TRY(decode_layer(index, i, &at, error));
    REQUIRE(index_tail_size(index) == tail_size, "the index has the wrong size for its shards");
    for (unsigned i = 0; i < index->layer_count; i++)
        TRY(decode_entries(index, &index->layers[i], &at, body_size, error));
    index->id = content_id_of(first, (size_t)(at - first));
    return decode_seek_table(index, &at, body_size, error);
}
