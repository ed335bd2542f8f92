#include "pipeline/build/smallest.h"

#include "pipeline/build/corrections.h"
#include "pipeline/build/layer.h"
#include "pipeline/build/lists.h"
#include "pipeline/spill/sets.h"

static xorpack_status write_two_layers(xorpack_builder *builder, struct recipe recipe,
                                       const struct promises *promises, xorpack_error *error) {
    struct layer *layer;
    struct view base;
    struct store *survivors;
    TRY(layer_write(builder, ROLE_BASE, &recipe, promises->maybe, NULL, &layer, error));
    view_of_layer(&base, &builder->bundle.stored, layer);
    TRY(store_create_like(&survivors, promises->no, error));
    TRY(store_select(promises->no, &base, true, survivors, NULL, error));

    /* A remove layer flips the answer of the hashes that match it, so here the members are the
     * strangers. */
    recipe.bits = 1;
    recipe.layer_seed = 1;
    if (survivors->tally.count)
        TRY(layer_write(builder, ROLE_REMOVE, &recipe, survivors, promises->maybe, &layer, error));
    store_free(survivors);
    return XORPACK_OK;
}

xorpack_status smallest_build(xorpack_builder *builder, struct tally *listed,
                              xorpack_error *error) {
    struct store *members = builder->lists[LIST_MEMBERS].hashes;
    struct promises promises;
    struct difference difference;
    TRY(store_create_like(&promises.maybe, members, error));
    TRY(store_subtract(members, builder->lists[LIST_EXCLUDED].hashes, EVERY_HASH, promises.maybe,
                       &difference, error));
    TRY(lists_unwanted(builder, &promises.no, error));
    *listed = difference.left;

    struct recipe recipe = builder->options.recipe;
    struct layer *layer;
    recipe.bits = sizing_exact_base_bits(promises.maybe->tally.count, promises.no->tally.count);
    if (recipe.bits) {
        TRY(write_two_layers(builder, recipe, &promises, error));
    } else { /* the strangers are so few that the base itself can tell them from the members */
        recipe.bits = 1;
        TRY(layer_write(builder, ROLE_BASE, &recipe, promises.maybe, promises.no, &layer, error));
    }
    return promises_check(builder, NULL, &promises, error);
}
