/* Layers in memory, and what an index says of itself. */
#include "formats/bundle/index.h"

#include <stdlib.h>

const char *const layout_names[LAYOUTS] = {"xor", "fuse"};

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
}

struct filter layer_frame_filter(const struct layer *layer, uint64_t frame, const uint8_t *table,
                                 struct shard run[1 << MAX_FRAME_SHARD_BITS]) {
    unsigned run_bits = layer_run_bits(layer);
    for (uint64_t i = 0, slots = 0; i < power_of_two(run_bits); slots += shard_slots(&run[i++])) {
        run[i] = layer->shards[(frame << run_bits) + i];
        run[i].first_slot = slots;
    }
    return filter_over(run, run_bits, layer->shard_bits, table,
                       fingerprinter_for(layer->seed, layer->bits));
}

uint64_t index_memory(const struct index *index) {
    uint64_t size = index->table_size;
    for (const struct layer *layer = index->layers; layer < index->layers + index->layer_count;
         layer++)
        size +=
            layer_shards(layer) * sizeof(struct shard) + layer_frames(layer) * sizeof(struct frame);
    return size;
}

double layer_rate(unsigned bits, uint64_t keys) {
    return keys ? 1 / (double)power_of_two(bits) + (double)keys * 0x1p-64 : 0;
}

void index_describe(const struct index *index, xorpack_info *info) {
    *info = (xorpack_info){
        .size = sizeof *info,
        .keys = index->members.count,
        .shards = index->layer_count ? layer_shards(&index->layers[0]) : 0,
        .memory = index_memory(index),
        .seed = index->rule.seed,
        .format_version = FORMAT_VERSION,
        .bits = index->layers[0].bits,
        .layers = index->layer_count,
        .digest_length =
            index->rule.type == XORPACK_KEYS_UUID ? UUID_BYTES : index->rule.digest_length,
        .key_type = index->rule.type,
        .key_type_name = key_type_names[index->rule.type],
        .layout = layout_names[index->layers[0].layout],
    };
    /* Removals only lower the rate, so this is an upper bound. */
    for (const struct layer *layer = index->layers; layer < index->layers + index->layer_count;
         layer++)
        if (layer->role == ROLE_BASE || layer->role == ROLE_ADD)
            info->false_positive_rate += layer_rate(layer->bits, layer->keys.count);
    hex_encode(info->content_id, &index->id, sizeof index->id);
}
