/* What must hold before a set is published. */
#pragma once

#include "formats/source/source.h"
#include "pipeline/release/manifest.h"

struct gates {
    double max_shrink, max_growth; /* percent of the live set's keys */
    uint64_t max_size;             /* 0 for no limit */
    bool allow_empty, allow_rule_change, allow_withdrawn, allow_newer_format;
    bool allow_override_change;
    struct source *must_match, *must_not_match; /* NULL for none */
};

xorpack_status gates_check_figures(const struct gates *gates, const struct generation *candidate,
                                   const struct manifest *live, xorpack_error *error);

/* The two of those that a rollback must pass too. */
xorpack_status gate_withdrawn(const struct generation *candidate, const struct manifest *live,
                              xorpack_error *error);
xorpack_status gate_overrides(const struct generation *candidate, const struct manifest *live,
                              xorpack_error *error);

/* Puts the lists to a bundle or an image. */
xorpack_status gates_check_lists(const struct gates *gates, const char *path, unsigned threads,
                                 xorpack_error *error);
