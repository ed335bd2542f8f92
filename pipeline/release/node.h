/* An edge node's directory, brought up to date with a release. */
#pragma once

#include "pipeline/release/mirror.h"

struct node {
    const char *directory;
    struct keyring ring;
    const char *name; /* NULL for that of the first release it sees */
    uint64_t max_age; /* seconds; 0 for no limit */
    unsigned threads;

    /* The newest generation that it has accepted, then the one before. */
    struct manifest state;
};

/* Returns false if the image was right already. */
bool node_sync(struct node *node, struct mirror *mirror);
