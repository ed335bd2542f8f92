/* Which signed releases a node takes. A signature shows who made a release, but not that it is the
 * newest: a mirror may be stale, and anyone may replay an old one. */
#pragma once

#include "pipeline/release/manifest.h"

struct acceptance {
    const char *name; /* NULL for that of the first release that the node sees */
    uint64_t max_age; /* seconds; 0 for no limit */
};

/* `held` is the node's state, which has no generations at first. */
xorpack_status acceptance_check(const struct acceptance *acceptance, const struct manifest *held,
                                const struct manifest *offer, uint64_t now, xorpack_error *error);
