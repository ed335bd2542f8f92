#include "pipeline/build/layer.h"

#include "pipeline/build/frame_builder.h"

#include <inttypes.h>

enum { FRAMES_OUTPUT, SAVED_OUTPUT };

struct layer_walk {
    xorpack_builder *builder;
    const struct layer_job *job;
};

struct worker {
    struct frame_builder frames;
    uint64_t first_frame, end_frame; /* of the morsel in hand */
    struct saved_sums saved;
};

struct layer layer_shape(enum role role, const struct recipe *recipe, uint64_t keys) {
    unsigned shard_bits = sizing_shard_bits(recipe->layout, keys);
    return (struct layer){.role = role,
                          .layout = recipe->layout,
                          .bits = recipe->bits,
                          .shard_bits = shard_bits,
                          .frame_bits = sizing_frame_bits(recipe->layout, shard_bits),
                          .seed = (uint16_t)recipe->layer_seed};
}

/* A layer's index entries, and as much again while they are written and read back. */
static uint64_t entries_memory(const struct layer *layer) {
    return 2 * (layer_shards(layer) * sizeof(struct shard) +
                layer_frames(layer) * sizeof(struct frame));
}

xorpack_status layer_add(xorpack_builder *builder, enum role role, const struct recipe *recipe,
                         uint64_t keys, struct layer **layer, xorpack_error *error) {
    struct layer shape = layer_shape(role, recipe, keys);
    TRY(stores_reserve_beside(&builder->workspace, entries_memory(&shape), error));
    return writer_add_layer(&builder->bundle, shape, layer, error);
}

xorpack_status layers_drop(xorpack_builder *builder, xorpack_error *error) {
    const struct index *index = &builder->bundle.stored.index;
    for (unsigned i = 0; i < index->layer_count; i++)
        budget_release(&builder->workspace.budget, entries_memory(&index->layers[i]));
    return writer_drop_layers(&builder->bundle, error);
}

uint64_t share_first_frame(const struct layer *layer, struct share share) {
    return layer_frames(layer) * share.number / share.count;
}

uint64_t share_end_frame(const struct layer *layer, struct share share) {
    return share_first_frame(layer, (struct share){share.number + 1, share.count});
}

struct hash_range share_range(const struct layer *layer, struct share share) {
    return range_of_prefixes(share_first_frame(layer, share), share_end_frame(layer, share),
                             layer->frame_bits);
}

static xorpack_status save_frame(const struct layer *layer, struct worker *worker, uint64_t frame,
                                 struct morsel *morsel, const size_t *distinct_counts,
                                 xorpack_error *error) {
    const struct group *groups =
        morsel->groups[0] + ((frame << layer_run_bits(layer)) - morsel->first_group);
    for (uint64_t i = 0; i < power_of_two(layer_run_bits(layer)); i++)
        TRY(saved_append_group((struct group){groups[i].hashes, distinct_counts[i]},
                               layer->shard_bits, &morsel->scratch, &morsel->outputs[SAVED_OUTPUT],
                               &worker->saved, error));
    return XORPACK_OK;
}

static xorpack_status visit(void *context, void *state, struct morsel *morsel,
                            xorpack_error *error) {
    const struct layer_job *job = ((struct layer_walk *)context)->job;
    struct worker *worker = state;
    worker->first_frame = morsel->first_group >> layer_run_bits(job->layer);
    worker->end_frame = (morsel->first_group + morsel->group_count) >> layer_run_bits(job->layer);
    if (job->saved)
        TRY(buffer_reserve(&morsel->outputs[SAVED_OUTPUT], 8 * morsel_hashes(morsel), error));
    for (uint64_t frame = worker->first_frame; frame < worker->end_frame; frame++) {
        size_t distinct_counts[1 << MAX_FRAME_SHARD_BITS];
        TRY(frame_build(&worker->frames, &job->recipe, job->layer, frame, morsel,
                        &morsel->outputs[FRAMES_OUTPUT], distinct_counts, error));
        if (job->saved) TRY(save_frame(job->layer, worker, frame, morsel, distinct_counts, error));
    }
    return XORPACK_OK;
}

static xorpack_status commit(void *context, void *state, xorpack_error *error) {
    const struct layer_walk *walk = context;
    struct build_results *results = &walk->builder->results;
    struct layer *layer = walk->job->layer;
    struct worker *worker = state;
    struct frame_builder *built = &worker->frames;
    uint64_t offset = walk->builder->bundle.file.size;
    for (uint64_t frame = worker->first_frame; frame < worker->end_frame; frame++) {
        layer->frames[frame].stored_offset = offset;
        offset += layer->frames[frame].stored_size;
    }
    tally_add(&layer->keys, built->distinct);
    results->retries += built->retries;
    TRY(buffer_append(&results->failures, built->failures.bytes, built->failures.size, error));
    if (walk->job->saved) saved_sums_merge(&walk->job->saved->header.sums, worker->saved);
    built->distinct = (struct tally){0};
    built->retries = built->failures.size = 0;
    worker->saved = (struct saved_sums){0};
    return XORPACK_OK;
}

static void release(void *state) { frame_builder_free(&((struct worker *)state)->frames); }

xorpack_status layer_build(xorpack_builder *builder, struct layer_job *job, xorpack_error *error) {
    static const struct visitor visitor = {sizeof(struct worker), visit, commit, release};
    const struct layer *layer = job->layer;
    struct walk walk = {.step = "building",
                        .stores = {job->keys, job->strangers},
                        .range = share_range(layer, job->share),
                        .group_bits = layer->shard_bits,
                        .most_morsel_bits = layer->frame_bits,
                        .distinct = job->distinct,
                        .visitor = &visitor,
                        .memory = frame_builder_memory(
                            layer, &job->recipe, job->distinct + walk_density(job->strangers)),
                        .context = &(struct layer_walk){builder, job},
                        .files = {[FRAMES_OUTPUT] = &builder->bundle.file,
                                  [SAVED_OUTPUT] = job->saved ? &job->saved->file : NULL}};
    if (job->saved) walk.memory.for_each_hash += 8;
    TRY(walk_run(&walk, error));
    job->seen = walk.seen[0];
    return XORPACK_OK;
}

xorpack_status layer_require_built(const xorpack_builder *builder, const struct recipe *recipe,
                                   xorpack_error *error) {
    const xorpack_failed_attempt *attempts = (const void *)builder->results.failures.bytes;
    size_t count = builder->results.failures.size / sizeof *attempts;
    uint64_t shards = 0;
    for (size_t i = 0; i < count; i++) shards += !i || attempts[i].shard != attempts[i - 1].shard;
    if (!shards) return XORPACK_OK;
    const char *remedy =
        recipe->slots_per_1000_keys
            ? "raise " SETTING("slots-per-key") " or leave it out, or raise " SETTING(
                  "max-attempts")
        : recipe->max_attempts < DEFAULT_ATTEMPTS
            ? "raise " SETTING("max-attempts")
            : "the keys were probably chosen against this seed: change " SETTING(
                  "seed") ", and keep it secret";
    return error_set(error, XORPACK_ERROR_UNBUILDABLE,
                     "%" PRIu64 " shard%s failed after %u attempt%s, so nothing was written; %s",
                     shards, shards > 1 ? "s" : "", recipe->max_attempts,
                     recipe->max_attempts > 1 ? "s" : "", remedy);
}

xorpack_status layer_write(xorpack_builder *builder, enum role role, const struct recipe *recipe,
                           struct store *keys, struct store *strangers, struct layer **layer,
                           xorpack_error *error) {
    struct layer_job job = {.recipe = *recipe,
                            .share = WHOLE_LAYER,
                            .keys = keys,
                            .strangers = strangers,
                            .distinct = keys->tally.count};
    TRY(layer_add(builder, role, recipe, keys->tally.count + walk_density(strangers), &job.layer,
                  error));
    *layer = job.layer;
    TRY(layer_build(builder, &job, error));
    return layer_require_built(builder, recipe, error);
}
