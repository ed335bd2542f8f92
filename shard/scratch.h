/* Laying a solver's arrays out in one block of scratch memory. */
#pragma once

#include "shard/bytes.h"

/* With no block, it only adds up the size. */
struct carver {
    char *block;
    size_t used;
};

/* Vector code may run this many elements past the end of each array. */
enum { CARVE_SLACK = 16 };

static inline void *carve(struct carver *carver, size_t count, size_t element_size) {
    void *array = carver->block ? carver->block + carver->used : NULL;
    carver->used += round_up((count + CARVE_SLACK) * element_size, 64);
    return array;
}
