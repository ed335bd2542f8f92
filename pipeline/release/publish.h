/* The two changes that a release directory can undergo. */
#pragma once

#include "pipeline/release/gates.h"
#include "pipeline/release/publisher.h"

struct publication {
    const char *bundle, *patch; /* the patch may be NULL */
    const char *name;           /* NULL for that of the live release */
    unsigned keep;
    struct gates gates;
    struct machine machine;
};

/* Returns false if the content was live already. */
bool publish_run(struct publisher *publisher, const struct publication *publication);

/* `number` is 0 for the latest generation that was not withdrawn. Returns the number it had. */
uint64_t rollback_run(struct publisher *publisher, uint64_t number, bool allow_withdrawn);
