/* Step 2: the base layer, which holds the members.
 *
 * Its shard count follows the number of distinct keys, which is known only once the shards are
 * built. So it is built on an estimate, and built again in the rare case that this misled. */
#pragma once

#include "pipeline/build/layer.h"

/* What building a share of the layer came to. Shares add up. */
struct base_totals {
    uint64_t sized_for;  /* the number of keys that decided the shard count and the width */
    struct tally seen;   /* the members with their repeats */
    struct tally listed; /* the distinct ones, with those that are excluded */
    bool crowded;        /* one shard had too many keys for the memory, so the rest is unfinished */
};

/* The estimate depends on the set alone, so every task of a cluster makes the same one. */
xorpack_status base_estimate_keys(xorpack_builder *builder, uint64_t *keys, xorpack_error *error);

/* Adds an empty base layer to the bundle. */
xorpack_status base_add(xorpack_builder *builder, uint64_t sized_for, struct layer **layer,
                        xorpack_error *error);

/* Adds the base layer, and builds one share of its frames. */
xorpack_status base_build(xorpack_builder *builder, uint64_t sized_for, struct share share,
                          struct base_totals *totals, xorpack_error *error);

/* Builds a finished base layer again if the estimate misled, and checks that no key was lost. */
xorpack_status base_confirm(xorpack_builder *builder, struct base_totals *totals,
                            xorpack_error *error);
