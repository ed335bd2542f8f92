/* How many distinct hashes a store has, without a pass over it. */
#pragma once

#include "pipeline/spill/store.h"

/* Within a few percent unless the keys were chosen, and exact if they are few. It depends on the
 * set alone. */
xorpack_status store_estimate(const struct store *store, uint64_t *estimate, xorpack_error *error);
