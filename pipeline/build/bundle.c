#include "pipeline/build/bundle.h"

#include "pipeline/build/allow_list.h"
#include "pipeline/build/corrections.h"
#include "pipeline/build/lists.h"
#include "pipeline/build/outputs.h"
#include "pipeline/build/smallest.h"

static struct tally base_members(const xorpack_builder *builder) {
    return builder->bundle.stored.index.layers[0].keys;
}

xorpack_status bundle_build(xorpack_builder *builder, xorpack_error *error) {
    struct base_totals base;
    uint64_t keys;
    TRY(lists_finish(builder, error));
    TRY(outputs_open(builder, error));
    if (builder->options.smallest) {
        TRY(smallest_build(builder, &base.listed, error));
        return outputs_commit(builder, base.listed, base_members(builder), error);
    }
    TRY(base_estimate_keys(builder, &keys, error));
    TRY(base_build(builder, keys, WHOLE_LAYER, &base, error));
    return bundle_complete(builder, base, error);
}

xorpack_status bundle_complete(xorpack_builder *builder, struct base_totals base,
                               xorpack_error *error) {
    TRY(base_confirm(builder, &base, error));
    if (lists_have_unwanted(builder)) {
        struct promises promises = {.maybe_count = base_members(builder).count};
        TRY(lists_kept(builder, &promises.maybe, error));
        TRY(lists_unwanted(builder, &promises.no, error));
        TRY(corrections_write(builder, NULL, &promises, error));
    }
    TRY(allow_list_write(builder, NULL, error));
    return outputs_commit(builder, base.listed, base_members(builder), error);
}
