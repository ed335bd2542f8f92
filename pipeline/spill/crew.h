/* The threads of a walk, over a row of morsels of one size. */
#pragma once

#include "pipeline/spill/visitor.h"

struct crew_plan {
    struct store *stores[2];
    size_t capacities[2]; /* of a group from each */
    struct hash_range range;
    unsigned morsel_bits, threads;
    uint64_t memory; /* for all the threads together, already reserved */
    bool thrifty;
};

struct crew_outcome {
    bool starved;    /* the memory ran out, and no morsel from `morsel` on was committed */
    bool crowded;    /* a group had outgrown its room by then */
    uint64_t morsel; /* its prefix */
};

xorpack_status crew_run(struct walk *walk, const struct crew_plan *plan,
                        struct crew_outcome *outcome, xorpack_error *error);
