/* Key files put to an open filter, on all threads. */
#pragma once

#include "pipeline/partition.h"

#include <stdio.h>

struct asking {
    const xorpack *set;
    bool answer; /* the one that selects a key */
    FILE *print; /* if not NULL, selected records go here, in input order */

    /* Unless NULL: selected hashes that are in this sorted array are not selected after all. */
    const uint64_t *pardoned;
    size_t pardoned_count;

    /* Results: */
    uint64_t asked;
    _Atomic uint64_t selected;
    struct shown example; /* one selected record */
};

void ask_keys(struct asking *asking, const struct keys *keys, const struct machine *machine);
