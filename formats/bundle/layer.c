/* Layers in memory, and what an index says of itself. */
#include "formats/bundle/index.h"

#include "formats/keys/cover.h"

#include <stdlib.h>

bool layer_allocate(struct layer *layer) {
    layer->shards = calloc(layer_shards(layer), sizeof *layer->shards);
    layer->frames = calloc(layer_frames(layer), sizeof *layer->frames);
    return layer->shards && layer->frames;
}

void index_free(struct index *index) {
    for (; index->layer_count; index->layer_count--) {
        free(index->layers[index->layer_count - 1].shards);
        free(index->layers[index->layer_count - 1].frames);
    }
    free((void *)index->allowed.bytes);
    index->allowed = (struct text){0};
}

uint64_t index_body_offset(const struct index *index) {
    uint64_t offset = PRELUDE_SIZE;
    for (unsigned i = 0; index->kind == FILE_IMAGE && i < index->layer_count; i++)
        offset = round_up(offset, table_format_of(index->layers[i].layout)->alignment);
    return offset;
}

void index_place_tables(struct index *index) {
    uint64_t body_offset = index_body_offset(index), used = 0;
    for (struct layer *layer = index->layers; layer < index->layers + index->layer_count; layer++) {
        used = round_up(used, table_format_of(layer->layout)->alignment);
        for (uint64_t i = 0; i < layer_frames(layer); i++) {
            struct frame *frame = &layer->frames[i];
            frame->table_offset = used;
            used += frame->table_size;
            if (index->kind != FILE_IMAGE) continue;
            frame->stored_offset = body_offset + frame->table_offset;
            frame->stored_size = frame->table_size;
        }
    }
    index->table_size = used;
}

struct filter layer_filter(const struct layer *layer, const uint8_t *tables) {
    return filter_over(layer->layout, layer->shards, layer->shard_bits, layer->shard_bits,
                       tables + layer->frames[0].table_offset,
                       fingerprinter_for(layer->seed, layer->bits));
}

struct filter layer_frame_filter(const struct layer *layer, uint64_t frame, const uint8_t *table,
                                 struct shard run[1 << MAX_FRAME_SHARD_BITS]) {
    unsigned run_bits = layer_run_bits(layer);
    for (uint64_t i = 0, used = 0; i < power_of_two(run_bits); i++) {
        run[i] = layer->shards[(frame << run_bits) + i];
        shard_place(layer->layout, layer->bits, &run[i], used);
        used += shard_table_size(layer->layout, layer->bits, &run[i]);
    }
    return filter_over(layer->layout, run, run_bits, layer->shard_bits, table,
                       fingerprinter_for(layer->seed, layer->bits));
}

uint64_t index_memory(const struct index *index) {
    uint64_t size = index->table_size + index->allowed.length;
    for (const struct layer *layer = index->layers; layer < index->layers + index->layer_count;
         layer++)
        size +=
            layer_shards(layer) * sizeof(struct shard) + layer_frames(layer) * sizeof(struct frame);
    return size;
}

double layer_rate(unsigned bits, uint64_t keys) {
    return keys ? 1 / (double)power_of_two(bits) + (double)keys * 0x1p-64 : 0;
}

/* An upper bound. A remove layer only lowers the rate, and by too little to count unless it has one
 * bit and no exceptions: it then takes out half of all strangers. */
static double rate_of_one_probe(const struct index *index) {
    const struct layer *end = index->layers + index->layer_count;
    double rate = 0;
    for (const struct layer *layer = index->layers; layer < end; layer++) {
        bool has_exceptions = layer + 1 < end && layer[1].role == ROLE_NEXT;
        if (layer->role == ROLE_BASE || layer->role == ROLE_ADD)
            rate += layer_rate(layer->bits, layer->keys.count);
        if (layer->role == ROLE_REMOVE && layer->bits == 1 && !has_exceptions) rate /= 2;
    }
    return rate;
}

void index_describe(const struct index *index, xorpack_info *info) {
    *info = (xorpack_info){
        .size = sizeof *info,
        .keys = index->members.count,
        .shards = index->layer_count ? layer_shards(&index->layers[0]) : 0,
        .memory = index_memory(index),
        .seed = index->rule.seed,
        .format_version = index_version(index),
        .bits = index->layers[0].bits,
        .layers = index->layer_count,
        .digest_length =
            index->rule.type == XORPACK_KEYS_UUID ? UUID_BYTES : index->rule.digest_length,
        .key_type = index->rule.type,
        .key_type_name = key_type_names[index->rule.type],
        .layout = layout_names[index->layers[0].layout],
    };
    double rate = rate_of_one_probe(index) * cover_probe_count(index->rule.type, index->depths);
    info->false_positive_rate = rate < 1 ? rate : 1;
    hex_encode(info->content_id, &index->id, sizeof index->id);
}
