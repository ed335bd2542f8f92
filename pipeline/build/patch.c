#include "pipeline/build/patch.h"

#include "formats/io/figures.h"
#include "pipeline/build/allow_list.h"
#include "pipeline/build/corrections.h"
#include "pipeline/build/guard.h"
#include "pipeline/build/lists.h"
#include "pipeline/build/outputs.h"
#include "pipeline/spill/sets.h"

xorpack_status patch_begin(xorpack_builder *builder, const struct stored *base,
                           xorpack_error *error) {
    if (base->index.flags & (INDEX_PATCH | INDEX_PATCHED))
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            "%s is a patch or has one applied; a patch is always made against a full bundle",
            base->name.text);
    builder->options.rule = base->index.rule;
    builder->options.recipe.layout =
        base->index.layers[0].layout; /* its frames are what takes memory */
    return stores_reserve_beside(&builder->workspace,
                                 index_memory(&base->index) - base->index.table_size, error);
}

static xorpack_status require_base_lists(const xorpack_builder *builder, const struct stored *base,
                                         xorpack_error *error) {
    unsigned missing = base->index.flags & ~lists_flags(builder);
    if (!missing) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s was built with %s, so the patch needs that list as it is now",
                     base->name.text,
                     missing & INDEX_EXCLUDE ? SETTING("exclude") : SETTING("universe"));
}

static xorpack_status require_built_from(const struct stored *base, struct tally old,
                                         xorpack_error *error) {
    const struct index *index = &base->index;
    if (tally_equal(old, index->listed) || tally_equal(old, index->members)) return XORPACK_OK;
    return error_set(
        error, XORPACK_ERROR_ARGUMENT,
        SETTING(
            "old") " is not the set that %s was built from: it has %s keys, and that set had %s%s",
        base->name.text, figure_count(old.count).text, figure_count(index->listed.count).text,
        old.count == index->listed.count ? ", some of them different" : "");
}

/* A node's rate is the base's and the patch's, both with the probes of the new set. */
static double rate_of_base(const xorpack_builder *builder, const struct stored *base) {
    struct index patched = base->index;
    xorpack_info info;
    patched.depths = builder->lists[LIST_MEMBERS].depths;
    index_describe(&patched, &info);
    return info.false_positive_rate;
}

xorpack_status patch_build(xorpack_builder *builder, const struct stored *base,
                           xorpack_error *error) {
    struct key_list *old = &builder->lists[LIST_OLD], *new = &builder->lists[LIST_MEMBERS];
    struct build_results *results = &builder->results;
    struct promises promises;
    struct difference change;
    TRY(require_base_lists(builder, base, error));
    TRY(lists_finish(builder, error));
    TRY(lists_unwanted(builder, &promises.no, error));
    TRY(store_subtract(old->hashes, new->hashes, EVERY_HASH, promises.no, &change, error));
    TRY(require_built_from(base, change.left, error));
    if (new->piped && !builder->options.force)
        TRY(guard_shrinking(base->name.text, change.left.count, change.right.count, true, error));
    store_free(old->hashes);
    old->hashes = NULL;

    TRY(lists_kept(builder, &promises.maybe, error));
    struct tally members = builder->kept ? builder->kept->tally : change.right;
    promises.maybe_count = members.count;
    TRY(outputs_open(builder, error));
    builder->bundle.stored.index.flags = INDEX_PATCH;
    builder->bundle.stored.index.base_id = base->index.id;
    TRY(corrections_write(builder, base, &promises, error));
    TRY(allow_list_write(builder, base, error));
    TRY(outputs_commit(builder, change.right, members, error));

    results->written.false_positive_rate += rate_of_base(builder, base);
    results->base_size = base->size;
    results->removed = change.only_left.count;
    results->added = difference_only_right(&change);
    return XORPACK_OK;
}
