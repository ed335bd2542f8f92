/* One attempt at an xor or fuse shard: count, peel, assign. */
#pragma once

#include "shard/scratch.h"
#include "shard/xor/xor.h"

struct peeler {
    uint64_t *cells;
    uint32_t *queue[3], *queue_end[3]; /* for each part, slots that have come down to degree 1 */
    uint64_t *words;                   /* the peeled edges in order... */
    uint32_t *owners;                  /* ...and the slot that each was alone in */
    uint32_t *round_starts;            /* for each round, its first edge * 4 + its part */
    uint32_t *group_ends; /* with the hashes in order of their start, where each ends */
    size_t peeled, rounds;
};

/* For a peeler whose arrays are laid out, and which is otherwise zero. See table_solver.solve. */
KERNEL_DECLARE(size_t, peel_shard, const struct peeler *laid_out, const struct shard *shard,
               struct fingerprinter fingerprinter, uint64_t *hashes, size_t count, uint8_t *table);
