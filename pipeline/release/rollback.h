/* Publishes a kept generation again, and withdraws those after it. */
#pragma once

#include "pipeline/release/publisher.h"

struct rollback_options {
    struct signing_options signing;
    uint64_t generation; /* 0 for the latest that was not withdrawn */
    bool allow_withdrawn, allow_override_change;
};

struct rollback_result {
    struct published published;
    uint64_t generation; /* the number that the content had before */
};

xorpack_status rollback(const struct rollback_options *options, struct rollback_result *result,
                        xorpack_error *error);
