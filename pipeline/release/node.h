/* An edge node's directory, brought up to date with a release. */
#pragma once

#include "pipeline/release/acceptance.h"
#include "pipeline/release/directory.h"
#include "pipeline/release/mirror.h"

struct sync_options {
    const char *directory;
    struct keyring ring;
    struct acceptance acceptance;
    unsigned threads;
    notifier *notify;
};

struct sync_result {
    struct manifest state; /* the generation that the node serves, then the one before */
    bool swapped;          /* false if the image was right already */
};

xorpack_status node_sync(const struct sync_options *options, struct mirror *mirror,
                         struct sync_result *result, xorpack_error *error);
