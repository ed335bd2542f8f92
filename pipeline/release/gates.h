/* What must hold before a set is published. A gate that refuses is fatal. */
#pragma once

#include "pipeline/partition.h"
#include "pipeline/release/manifest.h"

struct gates {
    double max_shrink, max_growth; /* percent of the live set's keys */
    uint64_t max_size;             /* 0 for no limit */
    bool allow_empty, allow_rule_change, allow_withdrawn;
    struct keys must_match, must_not_match;
};

void gates_check_figures(const struct gates *gates, const struct generation *candidate,
                         const struct manifest *live);
void gate_withdrawn(const struct generation *candidate, const struct manifest *live);

/* Puts the lists to a bundle or an image. */
void gates_check_lists(const struct gates *gates, const char *path, const struct machine *machine);
