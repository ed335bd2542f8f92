/* Builds the shards of one layer from a store, and appends their frames to the bundle. */
#pragma once

#include "pipeline/build/state.h"

/* One of `count` equal runs of a layer's frames. */
struct share {
    unsigned number, count;
};
#define WHOLE_LAYER ((struct share){0, 1})

struct layer_job {
    struct layer *layer; /* its shards and frames in the share are filled, and its tally grows */
    struct recipe recipe;
    struct share share;
    struct store *keys;
    struct store *strangers; /* hashes that must not match, or NULL; only a ribbon can take them */
    uint64_t distinct;       /* about how many keys the whole layer has */
    struct saved_writer *saved; /* unless NULL, it gets the keys too, while they are in cache */
    struct tally seen;          /* the result: all the keys that were checked, with repeats */
};

/* Adds an empty layer to the bundle, with the shards and frames that so many keys get. */
xorpack_status layer_add(xorpack_builder *builder, enum role role, const struct recipe *recipe,
                         uint64_t keys, struct layer **layer, xorpack_error *error);
struct layer layer_shape(enum role role, const struct recipe *recipe, uint64_t keys);

/* Lets go of all the bundle's layers. */
xorpack_status layers_drop(xorpack_builder *builder, xorpack_error *error);

uint64_t share_first_frame(const struct layer *layer, struct share share);
uint64_t share_end_frame(const struct layer *layer, struct share share);
struct hash_range share_range(const struct layer *layer, struct share share);

/* A shard that runs out of attempts is no error here. It is added to the builder's failures, so
 * that all of them can be reported. */
xorpack_status layer_build(xorpack_builder *builder, struct layer_job *job, xorpack_error *error);

/* XORPACK_ERROR_UNBUILDABLE if any shard so far has failed. The recipe decides the advice. */
xorpack_status layer_require_built(const xorpack_builder *builder, const struct recipe *recipe,
                                   xorpack_error *error);

/* Adds, builds and requires a whole layer. Its size follows the stores, so they must hold no
 * repeats that depend on the input. */
xorpack_status layer_write(xorpack_builder *builder, enum role role, const struct recipe *recipe,
                           struct store *keys, struct store *strangers, struct layer **layer,
                           xorpack_error *error);
