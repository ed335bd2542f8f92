#include "shard/build.h"

#include "shard/distinct.h"
#include "shard/packing.h"
#include "shard/xor/peel.h"

enum { WARY_SHARDS = 16 };

static void try_next_seed(struct shard_builder *builder, const struct recipe *recipe,
                          const uint64_t *hashes, struct shard_outcome *outcome) {
    struct shard shard = sizing_shard(recipe, outcome->keys, outcome->attempt_count);
    uint64_t slots = shard_slots(&shard);
    void *scratch = builder->scratch(builder->owner, peel_scratch_size(&shard, outcome->keys));
    uint8_t *table =
        builder->table(builder->owner, packed_size(slots, recipe->bits) + PACKING_SLACK);
    size_t unpeeled =
        KERNEL_PICK(peel_shard)(&shard, fingerprinter_for(recipe->layer_seed, recipe->bits), hashes,
                                outcome->keys, scratch, table);
    outcome->attempts[outcome->attempt_count++] = (struct attempt){shard.seed, slots, unpeeled};
    outcome->shard = shard;
    outcome->built = !unpeeled;
}

void shard_build(struct shard_builder *builder, const struct recipe *recipe, uint64_t *hashes,
                 size_t count, struct shard_outcome *outcome) {
    outcome->built = false;
    outcome->keys = count;
    outcome->attempt_count = 0;

    /* Equal hashes never peel, so a shard that peels had none, and needed no search for them. */
    if (builder->wary) builder->wary--;
    else try_next_seed(builder, recipe, hashes, outcome);
    if (outcome->built) return;

    void *scratch = builder->scratch(builder->owner, distinct_scratch_size(count));
    outcome->keys = distinct_keep(hashes, count, scratch);
    if (outcome->keys < count) { /* any attempt so far was on the wrong set */
        outcome->attempt_count = 0;
        builder->wary = WARY_SHARDS;
    }
    while (!outcome->built && outcome->attempt_count < recipe->max_attempts)
        try_next_seed(builder, recipe, hashes, outcome);
}
