/* A shard from its hashes: duplicates dropped, seeds tried in turn. */
#pragma once

#include "shard/sizing.h"

struct attempt {
    uint32_t seed;
    uint64_t slots, unpeeled;
};

struct shard_outcome {
    bool built;
    struct shard shard; /* of the last attempt */
    size_t keys;        /* distinct hashes, now at the front of the caller's array */
    unsigned attempt_count;
    struct attempt attempts[MAX_ATTEMPTS];
};

/* What one thread keeps from shard to shard. The caller owns the memory, and is asked for it before
 * each step: room of at least that size, whose old contents may be lost. */
struct shard_builder {
    void *(*scratch)(void *owner, size_t size);
    uint8_t *(*table)(void *owner, size_t size);
    void *owner;
    unsigned wary; /* shards left to search for duplicates before peeling */
};

/* For fewer than MAX_SHARD_KEYS hashes. The outcome depends on the recipe and the set alone. */
void shard_build(struct shard_builder *builder, const struct recipe *recipe, uint64_t *hashes,
                 size_t count, struct shard_outcome *outcome);
