#include "pipeline/build/frame_builder.h"

#include "pipeline/build/xorpack_build.h"

#include <inttypes.h>

enum { ZSTD_MEMORY = 1 << 20 };

static void *room_in(struct frame_builder *builder, struct buffer *buffer, size_t size) {
    return buffer_reserve(buffer, size, &builder->starvation) ? NULL : buffer_end(buffer);
}

static void *scratch_room(void *owner, size_t size) {
    struct frame_builder *builder = owner;
    return room_in(builder, builder->scratch, size);
}

static uint8_t *table_room(void *owner, size_t size) {
    struct frame_builder *builder = owner;
    return room_in(builder, &builder->table, size);
}

static xorpack_status start(struct frame_builder *builder, struct morsel *morsel,
                            xorpack_error *error) {
    builder->shards =
        (struct shard_builder){.scratch = scratch_room, .table = table_room, .owner = builder};
    builder->scratch = &morsel->scratch;
    builder->table.budget = morsel->scratch.budget;
    builder->compressor = ZSTD_createCCtx();
    builder->decompressor = ZSTD_createDCtx();
    return builder->compressor && builder->decompressor ? XORPACK_OK : error_no_memory(error);
}

void frame_builder_free(struct frame_builder *builder) {
    ZSTD_freeCCtx(builder->compressor);
    ZSTD_freeDCtx(builder->decompressor);
    buffer_free(&builder->table);
    buffer_free(&builder->failures);
}

static struct shard_keys keys_of(const struct morsel *morsel, uint64_t shard) {
    const struct group none = {0}, *members = &morsel->groups[0][shard - morsel->first_group];
    const struct group *strangers =
        morsel->groups[1] ? &morsel->groups[1][shard - morsel->first_group] : &none;
    return (struct shard_keys){members->hashes, members->count, strangers->hashes,
                               strangers->count};
}

/* Appends the shard's table to the frame's, or its attempts to the failures. */
static xorpack_status solve_shard(struct frame_builder *builder, const struct recipe *recipe,
                                  struct layer *layer, uint64_t shard, struct shard_keys keys,
                                  struct shard_outcome *outcome, xorpack_error *error) {
    if (keys.count + keys.stranger_count >= MAX_SHARD_KEYS) return error_crowded_prefix(error);
    shard_build(&builder->shards, recipe, keys, outcome);
    if (outcome->starved)
        return error_set(error, builder->starvation.status, "%s", builder->starvation.message);
    tally_add(&builder->distinct, tally_of(keys.hashes, outcome->keys));
    builder->retries += outcome->attempt_count - 1;
    layer->shards[shard] = outcome->shard;
    if (outcome->built)
        builder->table.size += shard_table_size(layer->layout, layer->bits, &outcome->shard);
    for (unsigned i = 0; !outcome->built && i < outcome->attempt_count; i++) {
        const struct attempt *attempt = &outcome->attempts[i];
        xorpack_failed_attempt failure = {layer->seed,   shard,          outcome->keys,
                                          attempt->seed, attempt->slots, attempt->unsolved};
        TRY(buffer_append(&builder->failures, &failure, sizeof failure, error));
    }
    return XORPACK_OK;
}

/* Leaves in `table` what comes back out of the stored bytes, and takes the checksums of that. */
static xorpack_status compress_and_decode(struct frame_builder *builder, const struct layer *layer,
                                          struct frame *frame, struct buffer *stored, bool *decoded,
                                          xorpack_error *error) {
    uint8_t *table = builder->table.bytes;
    frame->table_size = builder->table.size;
    TRY(buffer_reserve(builder->scratch, frame_scratch_size(layer, frame->table_size), error));
    TRY(buffer_reserve(stored, frame_stored_bound(layer, frame->table_size), error));
    uint8_t *scratch = builder->scratch->bytes, *bytes = buffer_end(stored);
    frame->stored_size =
        frame_encode(builder->compressor, layer, table, frame->table_size, scratch, bytes);
    if (!frame->stored_size) return error_no_memory(error);
    stored->size += frame->stored_size;
    frame->stored_checksum = checksum(bytes, frame->stored_size);
    *decoded = !frame_decode(builder->decompressor, layer, bytes, frame->stored_size, scratch,
                             table, frame->table_size);
    frame->table_checksum = checksum(table, frame->table_size);
    return XORPACK_OK;
}

/* With the readers' own arithmetic, and on every key, repeats included. */
static bool answers_all_keys(const struct frame_builder *builder, const struct layer *layer,
                             uint64_t frame, const struct morsel *morsel) {
    struct shard run[1 << MAX_FRAME_SHARD_BITS];
    const struct filter filter = layer_frame_filter(layer, frame, builder->table.bytes, run);
    for (uint64_t i = 0; i < power_of_two(layer_run_bits(layer)); i++) {
        struct shard_keys keys = keys_of(morsel, (frame << layer_run_bits(layer)) + i);
        if (shard_count_matches(&filter, keys.hashes, keys.count) != keys.count) return false;
        if (keys.stranger_count &&
            shard_count_matches(&filter, keys.strangers, keys.stranger_count))
            return false;
    }
    return true;
}

xorpack_status frame_build(struct frame_builder *builder, const struct recipe *recipe,
                           struct layer *layer, uint64_t frame, struct morsel *morsel,
                           struct buffer *stored, size_t distinct_counts[1 << MAX_FRAME_SHARD_BITS],
                           xorpack_error *error) {
    bool built = true, decoded;
    if (!builder->scratch) TRY(start(builder, morsel, error));
    builder->table.size = 0;
    for (uint64_t i = 0; i < power_of_two(layer_run_bits(layer)); i++) {
        uint64_t shard = (frame << layer_run_bits(layer)) + i;
        struct shard_outcome outcome = {0};
        TRY(solve_shard(builder, recipe, layer, shard, keys_of(morsel, shard), &outcome, error));
        distinct_counts[i] = outcome.keys;
        built &= outcome.built;
    }
    if (!built) return XORPACK_OK;
    TRY(compress_and_decode(builder, layer, &layer->frames[frame], stored, &decoded, error));
    if (decoded && answers_all_keys(builder, layer, frame, morsel)) return XORPACK_OK;
    return error_set(
        error, XORPACK_ERROR_IO,
        "frame %" PRIu64
        " failed the check of its keys, so nothing was written; check the machine's memory",
        frame);
}

struct visitor_memory frame_builder_memory(const struct layer *layer, const struct recipe *recipe,
                                           uint64_t keys) {
    size_t shard_keys = loader_capacity(keys >> layer->shard_bits);
    uint64_t table = shard_table_bound(recipe, shard_keys) << layer_run_bits(layer);
    return (struct visitor_memory){
        .outside_buffers = ZSTD_MEMORY,
        .in_buffers = buffer_cost(shard_scratch_size(recipe, shard_keys)) + 2 * buffer_cost(table),
        .for_each_hash = layer->bits / 6 + 1};
}
