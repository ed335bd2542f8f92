#include "tests/support/forge.h"

#include <stdlib.h>

static uint8_t *grow(struct forged *file, size_t more) {
    file->bytes = realloc(file->bytes, file->size + more);
    return file->bytes + file->size;
}

static void append_frame(struct forged *file, enum file_kind kind, struct frame *frame,
                         unsigned bits, uint64_t seed) {
    size_t size = frame->table_size;
    uint8_t *table = calloc(size + PACKING_SLACK, 1);
    for (size_t i = 0; i < size; i++) table[i] = (uint8_t)(scramble(seed + i) % 320);
    uint8_t *stored = grow(file, frame_stored_bound(size, bits));
    if (kind == FILE_BUNDLE) {
        ZSTD_CCtx *zstd = ZSTD_createCCtx();
        uint8_t *scratch = calloc(frame_scratch_size(size, bits), 1);
        size = frame_encode(zstd, table, size, bits, scratch, stored);
        ZSTD_freeCCtx(zstd);
        free(scratch);
    } else {
        memcpy(stored, table, size);
    }
    frame->table_checksum = checksum(table, frame->table_size);
    frame->stored_checksum = checksum(stored, size);
    file->size += frame->stored_size = size;
    free(table);
}

struct forged forge_file(struct index index, uint64_t seed) {
    struct forged file = {malloc(PRELUDE_SIZE), PRELUDE_SIZE};
    prelude_encode(file.bytes, index.kind);
    index.listed = index.members = (struct tally){5, 12345};
    for (struct layer *layer = index.layers; layer < index.layers + index.layer_count; layer++) {
        layer->keys = index.members;
        if (!layer_allocate(layer)) abort();
        for (uint64_t i = 0; i < layer_shards(layer); i++) {
            seed = scramble(seed + 1);
            uint16_t starts = layer->layout == LAYOUT_FUSE ? 1 + (seed >> 40) % 5 : 1;
            layer->shards[i] = (struct shard){0, (uint32_t)seed | 1, 8 + 8 * (seed >> 63), starts};
            layer->frames[i >> layer_run_bits(layer)].table_size +=
                shard_slots(&layer->shards[i]) / 8 * layer->bits;
        }
        for (uint64_t i = 0; i < layer_frames(layer); i++)
            append_frame(&file, index.kind, &layer->frames[i], layer->bits, scramble(seed + i));
    }
    index_encode(&index, grow(&file, index_tail_size(&index)));
    file.size += index_tail_size(&index);
    index_free(&index);
    return file;
}

static void repair_frame(const uint8_t *bytes, enum file_kind kind, struct frame *frame,
                         unsigned bits) {
    const uint8_t *stored = bytes + frame->stored_offset;
    frame->stored_checksum = checksum(stored, frame->stored_size);
    if (kind == FILE_IMAGE) {
        frame->table_checksum = frame->stored_checksum;
        return;
    }
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    uint8_t *scratch = calloc(frame_scratch_size(frame->table_size, bits), 1);
    uint8_t *table = malloc(frame->table_size + PACKING_SLACK);
    if (!frame_decode(zstd, stored, frame->stored_size, bits, scratch, table, frame->table_size))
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
    if (!index_decode(&index, kind, tail, tail_size, size - tail_size - PRELUDE_SIZE, NULL)) {
        for (struct layer *layer = index.layers; layer < index.layers + index.layer_count; layer++)
            for (uint64_t i = 0; i < layer_frames(layer); i++)
                repair_frame(bytes, kind, &layer->frames[i], layer->bits);
        uint64_t opening = load_le(tail, TAIL_OPENING_SIZE); /* no checksum, so it stays as it is */
        index_encode(&index, tail);
        store_le(tail, opening, TAIL_OPENING_SIZE);
    }
    index_free(&index);
}
