#include "pipeline/build/forecast.h"

#include "pipeline/build/frame_builder.h"
#include "pipeline/build/layer.h"

#include <math.h>

/* The keys are not at hand, so their depths are assumed: a name and wildcards of two to four
 * labels, or every prefix length of IPv4. */
static unsigned usual_probes(xorpack_key_type type) {
    return type == XORPACK_KEYS_DOMAIN ? 4 : type == XORPACK_KEYS_IP ? 5 : 1;
}

static double entropy(double p) {
    return p <= 0 || p >= 1 ? 0 : -p * log2(p) - (1 - p) * log2(1 - p);
}

/* What all the frames of a layer of this shape and this many keys take in a bundle, on average. */
static uint64_t frames_size(const struct layer *layer, uint64_t keys) {
    enum { DENSE_OVERHEAD = 35, SPARSE_OVERHEAD = 110 }; /* signature, headers and Huffman tables */
    const double huffman_loss = 1.015; /* codes of whole bytes miss the bitmap's entropy by this */
    uint64_t table_size =
        table_expected_size(&(struct recipe){.layout = layer->layout, .bits = layer->bits}, keys);
    if (!table_format_of(layer->layout)->sparse)
        return table_size + layer_frames(layer) * DENSE_OVERHEAD;
    double slots = (double)table_size * 8 / layer->bits;
    double filled = (double)keys * (1 - 1 / (double)power_of_two(layer->bits));
    double stored_bits = filled * layer->bits + huffman_loss * slots * entropy(filled / slots);
    return (uint64_t)(stored_bits / 8) + layer_frames(layer) * SPARSE_OVERHEAD;
}

static uint64_t threads_memory(const struct workspace *workspace, const struct layer *layer,
                               const struct recipe *recipe, uint64_t keys) {
    uint64_t morsel_bits = min_u64(layer->frame_bits, PARTITION_BITS);
    uint64_t each =
        walk_worker_memory(frame_builder_memory(layer, recipe, keys),
                           layer_shards(layer) >> morsel_bits, keys >> layer->shard_bits);
    return min_u64(workspace->threads, layer_frames(layer)) * (each + APPENDER_MEMORY);
}

xorpack_status forecast_build(const xorpack_builder *builder, uint64_t keys,
                              struct forecast *forecast, xorpack_error *error) {
    const struct workspace *workspace = &builder->workspace;
    const unsigned probes = usual_probes(builder->options.rule.type);
    struct recipe recipe = builder->options.recipe;
    if (builder->options.smallest)
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            SETTING_IS("bits", "auto") " follows from the universe, so a count cannot predict it");
    if (builder->options.wanted_rate > 0)
        TRY(options_bits_for_rate(&builder->options, keys, probes, &recipe.bits, error));

    struct index index = {.kind = FILE_BUNDLE,
                          .rule = builder->options.rule,
                          .layer_count = 1,
                          .layers = {layer_shape(ROLE_BASE, &recipe, keys)},
                          .table_size = table_expected_size(&recipe, keys)};
    const struct layer *layer = index.layers;
    const uint64_t hashes = 8 * keys;
    const bool spills = hashes > workspace_store_share(workspace);
    const double rate = fmin(probes * layer_rate(recipe.bits, keys), 1);
    *forecast = (struct forecast){
        .bits = recipe.bits,
        .probes = probes,
        .rate = rate,
        .shards = layer_shards(layer),
        .bundle = PRELUDE_SIZE + frames_size(layer, keys) + index_tail_size(&index),
        .edge_memory = index_memory(&index),
        .bloom = (uint64_t)((double)keys * -log2(rate / probes) / M_LN2 / 8),
        .build_memory =
            min_u64(workspace->cap,
                    PROGRAM_MEMORY + hashes + threads_memory(workspace, layer, &recipe, keys)),
        .least_memory =
            layout_least_memory(recipe.layout) + 2 * (index_memory(&index) - index.table_size),
        .temporary_disk = spills ? hashes : 0,
    };
    return XORPACK_OK;
}
