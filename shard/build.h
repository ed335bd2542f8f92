/* A shard from its hashes: duplicates dropped, seeds tried in turn. */
#pragma once

#include "shard/sizing.h"

struct attempt {
    uint32_t seed;
    uint64_t slots, unsolved;
};

struct shard_outcome {
    bool built;
    bool starved;           /* the builder's owner refused memory */
    struct shard shard;     /* of the last attempt */
    size_t keys, strangers; /* distinct hashes, now at the front of the caller's arrays */
    unsigned attempt_count;
    struct attempt attempts[MAX_ATTEMPTS];
};

/* What one thread keeps from shard to shard. The caller owns the memory, and is asked for it before
 * each step: room of at least that size, aligned as malloc gives it, whose old contents may be
 * lost. It may refuse with NULL. */
struct shard_builder {
    void *(*scratch)(void *owner, size_t size);
    uint8_t *(*table)(void *owner, size_t size);
    void *owner;
    unsigned dedup_first; /* shards left to search for duplicates before their first attempt */
};

/* For fewer than MAX_SHARD_KEYS hashes. The outcome depends on the recipe and the sets alone. If
 * built, the table is the first shard_table_size bytes of the room last given for one. */
void shard_build(struct shard_builder *builder, const struct recipe *recipe, struct shard_keys keys,
                 struct shard_outcome *outcome);
