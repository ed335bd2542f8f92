/* What a release directory or a node has live. Reading it takes no lock and changes nothing. */
#pragma once

#include "pipeline/release/manifest.h"
#include "pipeline/release/minisign.h"

struct status {
    bool is_node;
    struct manifest manifest; /* the first generation is the one that is live */
    uint64_t since;           /* in Unix seconds */
    struct key_id signer;     /* of a release */
    uint64_t pending;         /* a generation that a node accepted but does not serve yet, or 0 */
};

/* A release must be signed by a key of the ring, unless that is NULL. */
xorpack_status status_read(struct status *status, const char *directory, const struct keyring *ring,
                           xorpack_error *error);
