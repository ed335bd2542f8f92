/* Asking a filter about one hash. Such a query waits on memory, and the fewer instructions it has,
 * the more of them the CPU overlaps. So this is inline, where kind.h has pointers. */
#pragma once

#include "shard/ribbon/probe.h"
#include "shard/xor/probe.h"

#include <assert.h>

/* `shape` is the filter's own. Where it is a constant, only that case's code is left. */
ALWAYS_INLINE bool filter_matches_as(enum probe_shape shape, const struct filter *filter,
                                     uint64_t hash) {
    unsigned bits = filter->fingerprinter.bits;
    switch (shape) {
    case SHAPE_XOR_BYTES: return xor_matches(filter, 8, true, hash);
    case SHAPE_XOR: return xor_matches(filter, bits, true, hash);
    case SHAPE_FUSE_BYTES: return xor_matches(filter, 8, false, hash);
    case SHAPE_FUSE: return xor_matches(filter, bits, false, hash);
    case SHAPE_RIBBON_BYTES: return ribbon_matches(filter, 8, hash);
    default: return ribbon_matches(filter, bits, hash);
    }
}

/* For a filter of any shape, in the least code. */
ALWAYS_INLINE bool filter_matches(const struct filter *filter, uint64_t hash) {
    static_assert(SHAPES == SHAPE_RIBBON + 1, "a new shape needs its case here and above");
    return filter->shape >= SHAPE_RIBBON_BYTES ? filter_matches_as(SHAPE_RIBBON, filter, hash)
                                               : filter_matches_as(SHAPE_FUSE, filter, hash);
}
