#include "tests/support/forge.h"

#include <stdlib.h>

static uint8_t *grow(struct forged *file, size_t more) {
    file->bytes = realloc(file->bytes, file->size + more);
    return file->bytes + file->size;
}

static void append_frame(struct forged *file, enum file_kind kind, const struct layer *layer,
                         struct frame *frame, uint64_t seed) {
    size_t size = frame->table_size;
    uint8_t *table = calloc(size + PACKING_SLACK, 1);
    for (size_t i = 0; i < size; i++) table[i] = (uint8_t)(scramble(seed + i) % 320);
    size_t padding = kind == FILE_IMAGE ? frame->stored_offset - file->size : 0;
    uint8_t *stored = grow(file, padding + frame_stored_bound(layer, size));
    memset(stored, 0, padding);
    stored += padding;
    if (kind == FILE_BUNDLE) {
        ZSTD_CCtx *zstd = ZSTD_createCCtx();
        uint8_t *scratch = calloc(frame_scratch_size(layer, size), 1);
        size = frame_encode(zstd, layer, table, size, scratch, stored);
        ZSTD_freeCCtx(zstd);
        free(scratch);
    } else {
        memcpy(stored, table, size);
    }
    frame->table_checksum = checksum(table, frame->table_size);
    frame->stored_checksum = checksum(stored, size);
    frame->stored_size = size;
    file->size += padding + size;
    free(table);
}

static struct shard tiny_shard(enum layout layout, uint64_t seed) {
    struct shard shard = {.seed = (uint32_t)seed | 1};
    if (layout == LAYOUT_RIBBON) {
        shard.last_start = (seed >> 40) % 5 * 8;
    } else {
        shard.segment_length = 8 + 8 * (seed >> 63);
        shard.starts = layout == LAYOUT_FUSE ? 1 + (seed >> 40) % 5 : 1;
    }
    return shard;
}

struct forged forge_file(struct index index, uint64_t seed) {
    struct forged file = {malloc(PRELUDE_SIZE), PRELUDE_SIZE};
    struct layer *end = index.layers + index.layer_count;
    prelude_encode(file.bytes, index.kind, index_version(&index));
    index.listed = index.members = (struct tally){5, 12345};
    for (struct layer *layer = index.layers; layer < end; layer++) {
        layer->keys = index.members;
        if (!layer_allocate(layer)) abort();
        for (uint64_t i = 0; i < layer_shards(layer); i++) {
            seed = scramble(seed + 1);
            layer->shards[i] = tiny_shard(layer->layout, seed);
            layer->frames[i >> layer_run_bits(layer)].table_size +=
                shard_table_size(layer->layout, layer->bits, &layer->shards[i]);
        }
    }
    index_place_tables(&index);
    for (struct layer *layer = index.layers; layer < end; layer++)
        for (uint64_t i = 0; i < layer_frames(layer); i++)
            append_frame(&file, index.kind, layer, &layer->frames[i], scramble(seed + file.size));
    index_encode(&index, grow(&file, index_tail_size(&index)));
    file.size += index_tail_size(&index);
    index_free(&index);
    return file;
}

static void repair_frame(const uint8_t *bytes, enum file_kind kind, const struct layer *layer,
                         struct frame *frame) {
    const uint8_t *stored = bytes + frame->stored_offset;
    frame->stored_checksum = checksum(stored, frame->stored_size);
    if (kind == FILE_IMAGE) {
        frame->table_checksum = frame->stored_checksum;
        return;
    }
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    uint8_t *scratch = calloc(frame_scratch_size(layer, frame->table_size), 1);
    uint8_t *table = malloc(frame->table_size + PACKING_SLACK);
    if (!frame_decode(zstd, layer, stored, frame->stored_size, scratch, table, frame->table_size))
        frame->table_checksum = checksum(table, frame->table_size);
    ZSTD_freeDCtx(zstd);
    free(scratch);
    free(table);
}

void forge_checksums(uint8_t *bytes, size_t size) {
    if (size < PRELUDE_SIZE + TRAILER_SIZE) return;
    uint64_t tail_size = load_le(bytes + size - TRAILER_SIZE, 8);
    if (tail_size < TRAILER_SIZE || tail_size > size - PRELUDE_SIZE) return;
    uint8_t *tail = bytes + size - tail_size;
    store_le(bytes + size - 8, checksum(tail, tail_size - 8), 8);

    /* An index that is refused is refused before any frame is read. */
    struct index index;
    enum file_kind kind = file_kind_of(bytes, size) == FILE_IMAGE ? FILE_IMAGE : FILE_BUNDLE;
    if (!index_decode(&index, kind, load_le(bytes + SIGNATURE_SIZE, 4), tail, tail_size,
                      size - tail_size - PRELUDE_SIZE, NULL)) {
        for (struct layer *layer = index.layers; layer < index.layers + index.layer_count; layer++)
            for (uint64_t i = 0; i < layer_frames(layer); i++)
                repair_frame(bytes, kind, layer, &layer->frames[i]);
        uint64_t opening = load_le(tail, TAIL_OPENING_SIZE); /* no checksum, so it stays as it is */
        index_encode(&index, tail);
        store_le(tail, opening, TAIL_OPENING_SIZE);
    }
    index_free(&index);
}
