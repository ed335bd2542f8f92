#include "pipeline/forecast.h"

#include "formats/bundle/frame.h"
#include "pipeline/shards.h"

#include <math.h>

enum { PROGRAM_BYTES = 12 << 20 };

struct forecast forecast_for(const struct recipe *recipe, uint64_t keys,
                             const struct machine *machine) {
    struct index index = {
        .kind = FILE_BUNDLE, .layer_count = 1, .layers = {layer_shape(ROLE_BASE, recipe, keys)}};
    const struct layer *layer = index.layers;
    index.table_size = table_expected_size(recipe, keys);

    uint64_t hashes = 8 * keys, unit_keys = keys >> min_u64(layer->frame_bits, BUCKET_BITS);
    uint64_t worker = shards_worker_memory(layer, keys) + unit_keys * (9 + recipe->bits / 8) +
                      shelf_least_memory(BUCKET_BITS);
    uint64_t workers = min_u64(machine->threads, layer_frames(layer));
    bool spills = hashes > machine_store_limit(machine);
    double rate = layer_rate(recipe->bits, keys);
    return (struct forecast){
        .rate = rate,
        .shards = layer_shards(layer),
        .bundle = PRELUDE_SIZE + frame_expected_stored_size(layer, keys) + index_tail_size(&index),
        .edge_memory = index_memory(&index),
        .build_memory = spills
                            ? machine->memory
                            : min_u64(machine->memory, PROGRAM_BYTES + hashes + workers * worker),
        .temporary_disk = spills ? hashes : 0,
        .bloom = keys ? (uint64_t)((double)keys * -log2(rate) / M_LN2 / 8) : 0,
    };
}
