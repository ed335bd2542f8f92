#include "pipeline/forecast.h"

#include "pipeline/shards.h"

#include <math.h>

enum { FRAME_OVERHEAD = 110, PROGRAM_BYTES = 12 << 20 };

/* Huffman codes of whole bytes miss the bitmap's entropy by about this. */
static const double HUFFMAN_LOSS = 1.015;

static double entropy(double p) {
    return p <= 0 || p >= 1 ? 0 : -p * log2(p) - (1 - p) * log2(1 - p);
}

struct forecast forecast_for(const struct recipe *recipe, uint64_t keys,
                             const struct machine *machine) {
    struct index index = {
        .kind = FILE_BUNDLE, .layer_count = 1, .layers = {layer_shape(ROLE_BASE, recipe, keys)}};
    const struct layer *layer = index.layers;
    struct shard typical = sizing_shard(recipe, keys >> layer->shard_bits, 0);
    uint64_t slots = shard_slots(&typical) << layer->shard_bits;
    double filled = (double)keys * (1 - exp2(-(double)recipe->bits));
    double stored_bits =
        filled * recipe->bits + HUFFMAN_LOSS * (double)slots * entropy(filled / (double)slots);
    index.table_size = packed_size(slots, recipe->bits);

    uint64_t hashes = 8 * keys, unit_keys = keys >> min_u64(layer->frame_bits, BUCKET_BITS);
    uint64_t worker = shards_worker_memory(layer, keys) + unit_keys * (9 + recipe->bits / 8) +
                      shelf_least_memory(BUCKET_BITS);
    uint64_t workers = min_u64(machine->threads, layer_frames(layer));
    bool spills = hashes > machine_store_limit(machine);
    double rate = layer_rate(recipe->bits, keys);
    return (struct forecast){
        .rate = rate,
        .shards = layer_shards(layer),
        .bundle = PRELUDE_SIZE + (uint64_t)(stored_bits / 8) +
                  layer_frames(layer) * FRAME_OVERHEAD + index_tail_size(&index),
        .edge_memory = index_memory(&index),
        .build_memory = spills
                            ? machine->memory
                            : min_u64(machine->memory, PROGRAM_BYTES + hashes + workers * worker),
        .temporary_disk = spills ? hashes : 0,
        .bloom = keys ? (uint64_t)((double)keys * -log2(rate) / M_LN2 / 8) : 0,
    };
}
