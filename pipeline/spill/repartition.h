/* Splits a partition that is too large for a thread into finer ones. */
#pragma once

#include "pipeline/spill/store.h"

/* A new store of that one partition's hashes, by `bits` first bits. The caller frees it whatever
 * the status. */
xorpack_status repartition(struct store **out, const struct store *store, uint64_t partition,
                           unsigned bits, xorpack_error *error);
