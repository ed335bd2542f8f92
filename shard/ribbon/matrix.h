/* A ribbon's equations, and Gaussian elimination on them. */
#pragma once

#include "shard/ribbon/ribbon.h"

/* Equations, by parts so that eight load as vectors. Bit 0 of `low` is the first slot of a group.
 */
struct rows {
    uint32_t *low, *high, *value;
};

/* Equations in echelon form. Row s is the pivot of slot s: it picks no slot before s, and its bits
 * count from the group of s. It is all zero while s has none. */
struct matrix {
    struct rows pivots;
    uint32_t end_group; /* no pivot is in this group or a later one */
};

/* Adds equations, each in the group given for it. The groups ascend, from that of the last equation
 * added. Returns false, with only some added, if one is a sum of others. No pivot is changed. */
KERNEL_DECLARE(bool, matrix_add, struct matrix *matrix, const struct rows *rows,
               const uint32_t *groups, size_t count);

/* Writes the one solution in which every slot without a pivot is zero. Which slots those are
 * depends on the set of equations alone, so the solution does too. */
KERNEL_DECLARE(void, matrix_solve, const struct matrix *matrix, size_t slots, unsigned bits,
               uint8_t *bands);
