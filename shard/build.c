#include "shard/build.h"

#include "shard/distinct.h"

/* Where one shard had duplicates, its neighbours are likely to. */
enum { DEDUP_FIRST_SHARDS = 16 };

static void try_next_seed(struct shard_builder *builder, const struct recipe *recipe,
                          struct shard_keys keys, struct shard_outcome *outcome) {
    const struct table_solver *solver = table_solver_of(recipe->layout);
    const struct table_format *format = table_format_of(recipe->layout);
    size_t total = keys.count + keys.stranger_count;
    struct shard shard = solver->plan(recipe, total, outcome->attempt_count);
    /* From 1, since scramble(0) is 0, and a small seed is a poor multiplier. */
    shard.seed =
        (uint32_t)scramble((uint64_t)recipe->layer_seed << 32 | (outcome->attempt_count + 1)) | 1;

    void *scratch = builder->scratch(builder->owner, solver->scratch_size(&shard, total));
    size_t table_size = format->size(&shard, recipe->bits) + PACKING_SLACK;
    uint8_t *table = scratch ? builder->table(builder->owner, table_size) : NULL;
    outcome->starved = !table;
    if (outcome->starved) return;

    size_t unsolved = solver->solve(&shard, fingerprinter_for(recipe->layer_seed, recipe->bits),
                                    keys, scratch, table);
    outcome->attempts[outcome->attempt_count++] =
        (struct attempt){.seed = shard.seed, .slots = format->slots(&shard), .unsolved = unsolved};
    outcome->shard = shard;
    outcome->built = !unsolved;
}

static void drop_duplicates(struct shard_builder *builder, struct shard_keys *keys,
                            struct shard_outcome *outcome) {
    size_t size = distinct_scratch_size(max_u64(keys->count, keys->stranger_count));
    void *scratch = builder->scratch(builder->owner, size);
    outcome->starved = !scratch;
    if (outcome->starved) return;

    outcome->keys = distinct_keep(keys->hashes, keys->count, scratch);
    if (keys->stranger_count)
        outcome->strangers = distinct_keep(keys->strangers, keys->stranger_count, scratch);
    if (outcome->keys == keys->count && outcome->strangers == keys->stranger_count) return;
    keys->count = outcome->keys;
    keys->stranger_count = outcome->strangers;
    outcome->attempt_count = 0; /* any attempt so far was on the wrong set */
    builder->dedup_first = DEDUP_FIRST_SHARDS;
}

void shard_build(struct shard_builder *builder, const struct recipe *recipe, struct shard_keys keys,
                 struct shard_outcome *outcome) {
    outcome->built = false;
    outcome->starved = false;
    outcome->keys = keys.count;
    outcome->strangers = keys.stranger_count;
    outcome->attempt_count = 0;

    /* Equal hashes are never solved, so a shard that is solved had none, and needed no search. */
    if (builder->dedup_first) builder->dedup_first--;
    else try_next_seed(builder, recipe, keys, outcome);
    if (outcome->built || outcome->starved) return;

    drop_duplicates(builder, &keys, outcome);
    while (!outcome->built && !outcome->starved && outcome->attempt_count < recipe->max_attempts)
        try_next_seed(builder, recipe, keys, outcome);
}
