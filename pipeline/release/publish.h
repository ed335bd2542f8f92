/* Puts a bundle, and perhaps a patch, through the gates and into a release directory. */
#pragma once

#include "pipeline/release/gates.h"
#include "pipeline/release/publisher.h"

struct publish_options {
    struct signing_options signing;
    const char *bundle, *patch; /* the patch may be NULL */
    const char *name;           /* NULL for that of the live release */
    const char *overrides;      /* any text that stands for the urgent changes in it, or NULL */
    unsigned keep;
    struct gates gates;
    unsigned threads;
};

xorpack_status publish(const struct publish_options *options, struct published *result,
                       xorpack_error *error);
