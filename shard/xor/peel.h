/* One attempt at a shard: count, peel, assign. */
#pragma once

#include "shard/shard.h"

/* Bytes of scratch memory that an attempt needs, aligned as malloc gives it. */
size_t peel_scratch_size(const struct shard *shard, size_t keys);

/* Returns how many keys could not be peeled. If none, `table` holds the shard's packed slots, and
 * PACKING_SLACK bytes after them were overwritten. Equal hashes never peel. The result does not
 * depend on the order of the hashes. */
KERNEL_DECLARE(size_t, peel_shard, const struct shard *shard, struct fingerprinter fingerprinter,
               const uint64_t *hashes, size_t count, void *scratch, uint8_t *table);
