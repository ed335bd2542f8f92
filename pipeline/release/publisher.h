/* A release directory, locked for one change. */
#pragma once

#include "pipeline/release/manifest.h"
#include "pipeline/release/minisign.h"

struct publisher {
    const char *directory;
    struct secret_key key;
    struct keyring ring; /* earlier keys that the live release may be signed by */

    /* Set by publisher_open: */
    int lock;
    struct manifest manifest;   /* it has no generations in a new directory */
    struct signature signature; /* that was live */
};

void publisher_open(struct publisher *publisher);

/* Makes this generation live, under a new number unless it is live already, and unlocks. Its files
 * must be in the directory. Returns false if only the time was renewed. */
bool publisher_commit(struct publisher *publisher, struct generation generation, size_t keep);
