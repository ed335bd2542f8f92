#include "pipeline/build/base.h"

#include "formats/keys/cover.h"
#include "pipeline/spill/estimate.h"
#include "pipeline/spill/sets.h"

static struct store *members_of(const xorpack_builder *builder) {
    return builder->lists[LIST_MEMBERS].hashes;
}

static xorpack_status count_exactly(xorpack_builder *builder, uint64_t *keys,
                                    xorpack_error *error) {
    struct difference members;
    TRY(store_subtract(members_of(builder), NULL, EVERY_HASH, NULL, &members, error));
    *keys = members.left.count;
    return XORPACK_OK;
}

xorpack_status base_estimate_keys(xorpack_builder *builder, uint64_t *keys, xorpack_error *error) {
    TRY(store_estimate(members_of(builder), keys, error));
    bool impossible = *keys / 2 > members_of(builder)->tally.count;
    return impossible ? count_exactly(builder, keys, error) : XORPACK_OK;
}

/* Fails if the wanted rate is out of reach, and gives the most bits then. */
static xorpack_status width_for(const xorpack_builder *builder, uint64_t keys, unsigned *bits,
                                xorpack_error *error) {
    const struct build_options *options = &builder->options;
    unsigned probes = cover_probe_count(options->rule.type, builder->lists[LIST_MEMBERS].depths);
    *bits = options->recipe.bits;
    return options->wanted_rate > 0 ? options_bits_for_rate(options, keys, probes, bits, error)
                                    : XORPACK_OK;
}

xorpack_status base_add(xorpack_builder *builder, uint64_t sized_for, struct layer **layer,
                        xorpack_error *error) {
    struct recipe *recipe = &builder->options.recipe;
    width_for(builder, sized_for, &recipe->bits, NULL); /* only the exact count may refuse */
    return layer_add(builder, ROLE_BASE, recipe, sized_for, layer, error);
}

static xorpack_status build_all_members(xorpack_builder *builder, struct layer_job *job,
                                        struct base_totals *totals, xorpack_error *error) {
    bool saves = *builder->options.save_hashes.text && job->share.count == 1;
    job->keys = members_of(builder);
    job->saved = saves ? &builder->saved : NULL;
    TRY(layer_build(builder, job, error));
    totals->seen = job->seen;
    totals->listed = job->layer->keys;
    builder->saved.filled = saves;
    return XORPACK_OK;
}

static xorpack_status build_all_but_excluded(xorpack_builder *builder, struct layer_job *job,
                                             struct base_totals *totals, xorpack_error *error) {
    struct store *members = members_of(builder);
    struct hash_range range = share_range(job->layer, job->share);
    struct difference difference;
    if (range_is_empty(range)) return XORPACK_OK;
    store_free(builder->kept);
    builder->kept = NULL;
    TRY(store_create(&job->keys, &builder->workspace, members->bits, range, error));
    TRY(store_subtract(members, builder->lists[LIST_EXCLUDED].hashes, range, job->keys, &difference,
                       error));
    totals->seen = difference.seen;
    totals->listed = difference.left;
    if (job->share.count == 1) builder->kept = job->keys; /* the corrections need it too */
    TRY(layer_build(builder, job, error));
    return require_none_lost(difference.only_left, job->layer->keys, error);
}

xorpack_status base_build(xorpack_builder *builder, uint64_t sized_for, struct share share,
                          struct base_totals *totals, xorpack_error *error) {
    struct layer_job job = {.share = share, .distinct = max_u64(sized_for, 1)};
    *totals = (struct base_totals){.sized_for = sized_for};
    TRY(base_add(builder, sized_for, &job.layer, error));
    job.recipe = builder->options.recipe;
    xorpack_status status = builder->lists[LIST_EXCLUDED].hashes
                                ? build_all_but_excluded(builder, &job, totals, error)
                                : build_all_members(builder, &job, totals, error);
    totals->crowded = status == XORPACK_ERROR_UNBUILDABLE; /* the estimate may be to blame */
    return totals->crowded ? XORPACK_OK : status;
}

static xorpack_status build_again(xorpack_builder *builder, uint64_t keys,
                                  struct base_totals *totals, xorpack_error *error) {
    TRY(layers_drop(builder, error));
    if (*builder->options.save_hashes.text) TRY(saved_writer_rewind(&builder->saved, error));
    builder->results.retries = 0;
    builder->results.failures.size = 0;
    return base_build(builder, keys, WHOLE_LAYER, totals, error);
}

/* Only chosen keys put the estimate off by half, or so far off that shards are too full to solve.
 */
static bool was_misled(const xorpack_builder *builder, uint64_t estimate, uint64_t exact) {
    enum layout layout = builder->options.recipe.layout;
    bool too_few_shards = sizing_shard_bits(layout, estimate) < sizing_shard_bits(layout, exact);
    return estimate / 2 > exact || exact / 2 > estimate ||
           (builder->results.failures.size && too_few_shards);
}

xorpack_status base_confirm(xorpack_builder *builder, struct base_totals *totals,
                            xorpack_error *error) {
    uint64_t exact = totals->listed.count, estimate = totals->sized_for;
    unsigned bits;
    if (totals->crowded) TRY(count_exactly(builder, &exact, error));
    TRY(width_for(builder, exact, &bits, error));
    if (was_misled(builder, estimate, exact) || bits != builder->options.recipe.bits)
        TRY(build_again(builder, exact, totals, error));
    if (totals->crowded) return error_crowded_prefix(error);
    TRY(require_none_lost(members_of(builder)->tally, totals->seen, error));
    builder->results.duplicates = totals->seen.count - totals->listed.count;
    return layer_require_built(builder, &builder->options.recipe, error);
}
